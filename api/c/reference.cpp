#include "api/c/reference.h"

#include <array>
#include <type_traits>

#include "api/access.h"
#include "api/c/casts.h"
#include "api/c/trap.h"
#include "api/c/types.h"

namespace backstop::c {
namespace {

struct KindName {
  std::string_view noun;
  std::string_view with_article;
};

constexpr std::array<KindName, std::variant_size_v<Object>> kind_names{{
    {"function", "a function"},
    {"table", "a table"},
    {"memory", "a memory"},
    {"global", "a global"},
    {"tag", "a tag"},
    {"instance", "an instance"},
    {"module", "a module"},
    {"trap", "a trap"},
    {"foreign object", "a foreign object"},
    {"reference", "a struct, an array or an i31"},
}};

template <typename Kind, size_t Index = 0>
constexpr size_t index_of() {
  if constexpr (std::is_same_v<Kind, std::variant_alternative_t<Index, Object>>) {
    return Index;
  } else {
    return index_of<Kind, Index + 1>();
  }
}

template <typename Kind>
bool holds(const void* handle) {
  return std::holds_alternative<Kind>(reference_at(handle).object);
}

bool holds_extern(const void* handle) {
  return reference_at(handle).object.index() < std::variant_size_v<Extern>;
}

// Where an object's host info is: with the object itself, or else under `key` in its store.
struct InfoPlace {
  std::shared_ptr<HostInfo> own = nullptr;
  uint64_t key = 0;
  Ref root = {};
};

struct FindInfoPlace {
  InfoPlace operator()(const Ref& ref) const {
    return {.key = detail::Access::word(ref), .root = ref};
  }
  InfoPlace operator()(const LoadedModule& module) const { return {module.info}; }
  InfoPlace operator()(const Failed& failed) const {
    return failed.box.is_null() ? InfoPlace{failed.info} : (*this)(failed.box);
  }
  InfoPlace operator()(const Foreign& foreign) const {
    return {std::any_cast<const ForeignValue&>(foreign.ref.as_host()).info};
  }
  template <typename Entity>
  InfoPlace operator()(const Entity& entity) const {
    return {.key = reinterpret_cast<uintptr_t>(detail::Access::handle(entity).object)};
  }
};

enum class IfAbsent : uint8_t { give_null, add };

std::shared_ptr<HostInfo> info_of(const void* handle, IfAbsent if_absent) {
  const auto& [store, object] = reference_at(handle);
  const InfoPlace place = std::visit(FindInfoPlace{}, object);
  if (place.own != nullptr) {
    return place.own;
  }
  store->require_open();
  const StoreRecord::ObjectKey key{object.index(), place.key};
  return if_absent == IfAbsent::add ? store->add_info(key, place.root) : store->find_info(key);
}

void* get_info(const void* handle) {
  return guarded([&] {
    const std::shared_ptr<HostInfo> info = info_of(handle, IfAbsent::give_null);
    return info == nullptr ? nullptr : info->pointer();
  });
}

void set_info(const void* handle, void* pointer, Finalizer finalizer) {
  HostInfo taken{pointer, finalizer};
  guarded([&] { info_of(handle, IfAbsent::add)->replace(std::move(taken)); });
}

// The null reference is a value like any other, so these two take it.
wasm_ref_t* copy_reference(const void* handle) {
  if (handle == nullptr) {
    return nullptr;
  }
  return guarded([&] { return new wasm_ref_t{reference_at(handle)}; });
}

bool are_same(const void* first, const void* second) {
  if (first == nullptr || second == nullptr) {
    return first == second;
  }
  return reference_at(first).object == reference_at(second).object;
}

void delete_reference(const void* handle) {
  if (handle != spare_trap()) {
    delete static_cast<const wasm_ref_t*>(handle);
  }
}

}  // namespace

const wasm_ref_t& reference_at(const void* handle, std::string_view noun) {
  return required(static_cast<const wasm_ref_t*>(handle), noun);
}

template <typename Kind>
const Kind& object_at(const void* handle) {
  const KindName& name = kind_names[index_of<Kind>()];
  const Object& object = reference_at(handle, name.noun).object;
  if (!std::holds_alternative<Kind>(object)) {
    refuse_kind(name.with_article, describe_kind(object));
  }
  return std::get<Kind>(object);
}
template const Func& object_at(const void* handle);
template const Table& object_at(const void* handle);
template const Memory& object_at(const void* handle);
template const Global& object_at(const void* handle);
template const AnyTag& object_at(const void* handle);
template const Instance& object_at(const void* handle);
template const LoadedModule& object_at(const void* handle);
template const Failed& object_at(const void* handle);

Extern extern_at(const void* handle) {
  const Object& object = reference_at(handle, "extern").object;
  const auto narrow = [&](const auto& each) -> Extern {
    if constexpr (std::is_constructible_v<Extern, decltype(each)>) {
      return each;
    } else {
      refuse_kind("an extern", describe_kind(object));
    }
  };
  return std::visit(narrow, object);
}

wasm_ref_t* new_reference(const SharedStore& store, const Object& object) {
  return new wasm_ref_t{store, object};
}

wasm_extern_t* publish_extern(const SharedStore& store, const Extern& external) {
  return std::visit([&](const auto& each) { return publish<wasm_extern_t>(store, each); },
                    external);
}

std::string_view describe_kind(const Object& object) {
  return kind_names[object.index()].with_article;
}

#define BACKSTOP_C_REFERENCE(NAME)                                                              \
  NAME##_t* NAME##_copy(const NAME##_t* handle) {                                               \
    return reinterpret_cast<NAME##_t*>(copy_reference(handle));                                 \
  }                                                                                             \
  void NAME##_delete(NAME##_t* handle) {                                                        \
    delete_reference(handle);                                                                   \
  }                                                                                             \
  bool NAME##_same(const NAME##_t* first, const NAME##_t* second) {                             \
    return are_same(first, second);                                                             \
  }                                                                                             \
  void* NAME##_get_host_info(const NAME##_t* handle) {                                          \
    return get_info(handle);                                                                    \
  }                                                                                             \
  void NAME##_set_host_info(NAME##_t* handle, void* info) {                                     \
    set_info(handle, info, nullptr);                                                            \
  }                                                                                             \
  void NAME##_set_host_info_with_finalizer(NAME##_t* handle, void* info, Finalizer finalizer) { \
    set_info(handle, info, finalizer);                                                          \
  }

extern "C" {

BACKSTOP_C_REFERENCE(wasm_ref)
BACKSTOP_C_REFERENCE(wasm_extern)
BACKSTOP_C_REFERENCE(wasm_func)
BACKSTOP_C_REFERENCE(wasm_global)
BACKSTOP_C_REFERENCE(wasm_table)
BACKSTOP_C_REFERENCE(wasm_memory)
BACKSTOP_C_REFERENCE(wasm_foreign)
BACKSTOP_C_REFERENCE(wasm_module)
BACKSTOP_C_REFERENCE(wasm_instance)
BACKSTOP_C_REFERENCE(wasm_trap)

BACKSTOP_C_KIND_OF(ref, extern, holds_extern)
BACKSTOP_C_KIND_OF(ref, func, holds<Func>)
BACKSTOP_C_KIND_OF(ref, global, holds<Global>)
BACKSTOP_C_KIND_OF(ref, table, holds<Table>)
BACKSTOP_C_KIND_OF(ref, memory, holds<Memory>)
BACKSTOP_C_KIND_OF(ref, foreign, holds<Foreign>)
BACKSTOP_C_KIND_OF(ref, module, holds<LoadedModule>)
BACKSTOP_C_KIND_OF(ref, instance, holds<Instance>)
BACKSTOP_C_KIND_OF(ref, trap, holds<Failed>)

BACKSTOP_C_KIND_OF(extern, func, holds<Func>)
BACKSTOP_C_KIND_OF(extern, global, holds<Global>)
BACKSTOP_C_KIND_OF(extern, table, holds<Table>)
BACKSTOP_C_KIND_OF(extern, memory, holds<Memory>)

wasm_externkind_t wasm_extern_kind(const wasm_extern_t* external) {
  return guarded_kind([&] { return extern_kind_at(extern_at(external).index()); });
}

wasm_externtype_t* wasm_extern_type(const wasm_extern_t* external) {
  return guarded([&] {
    const auto type_of = [](const auto& each) -> ExternType { return each.type(); };
    return publish_type<wasm_externtype_t>(std::visit(type_of, extern_at(external)));
  });
}

wasm_foreign_t* wasm_foreign_new(wasm_store_t* store) {
  return guarded([&] {
    const SharedStore record = record_of(store);
    return publish<wasm_foreign_t>(record, Foreign{Ref::host(record->store(), ForeignValue{})});
  });
}

}  // extern "C"

}  // namespace backstop::c
