#include "api/c/types.h"

#include <algorithm>
#include <array>
#include <variant>
#include <vector>

#include "api/c/casts.h"

namespace backstop::c {
namespace {

using TypeList = OwnedVector<wasm_valtype_vec_t>;

constexpr auto value_kinds = std::to_array<std::pair<wasm_valkind_t, ValueType>>({
    {WASM_I32, ValueType::i32},
    {WASM_I64, ValueType::i64},
    {WASM_F32, ValueType::f32},
    {WASM_F64, ValueType::f64},
    {BACKSTOP_V128, ValueType::v128},
    {WASM_EXTERNREF, ValueType::externref},
    {WASM_FUNCREF, ValueType::funcref},
    {BACKSTOP_EXNREF, ValueType::exnref},
    {BACKSTOP_ANYREF, ValueType::anyref},
});

HeapType top_of(HeapType heap) {
  switch (heap) {
    case HeapType::func:
    case HeapType::no_func:
      return HeapType::func;
    case HeapType::external:
    case HeapType::no_external:
      return HeapType::external;
    case HeapType::exception:
    case HeapType::no_exception:
      return HeapType::exception;
    default:
      return HeapType::any;
  }
}

TypeList make_list(const std::vector<ValueType>& types) {
  return vector_from<wasm_valtype_vec_t>(types,
                                         [](ValueType type) { return new wasm_valtype_t{type}; });
}

std::vector<ValueType> read_list(const TypeList& list) {
  std::vector<ValueType> types;
  for (const wasm_valtype_t* element : list.elements()) {
    types.push_back(required(element, "value type").type);
  }
  return types;
}

template <typename Type>
wasm_limits_t limits_of(const Type& type) {
  return {saturate(type.min), saturate(type.max.value_or(wasm_limits_max_default))};
}

template <typename Type>
Type with_limits(Type type, const wasm_limits_t* limits) {
  type.min = required(limits, "pointer to the limits").min;
  if (limits->max != wasm_limits_max_default) {
    type.max = limits->max;
  }
  return type;
}

template <typename Type>
bool is_type(const void* handle) {
  return std::holds_alternative<Type>(static_cast<const wasm_externtype_t*>(handle)->type);
}

// Throws UsageError unless it is a `Type`.
template <typename Type>
const wasm_externtype_t& parts_of(const void* handle) {
  constexpr std::array names{"a function's type", "a table's type", "a memory's type",
                             "a global's type", "a tag's type"};
  const wasm_externtype_t& general = any_type_at(handle);
  if (!is_type<Type>(handle)) {
    refuse_kind(names[ExternType{Type{}}.index()], names[general.type.index()]);
  }
  return general;
}

wasm_externtype_t* copy_type(const void* handle) {
  return guarded([&] { return new wasm_externtype_t{any_type_at(handle).type}; });
}

}  // namespace

wasm_valkind_t kind_of(ValueType type) {
  const bool is_reference = type.kind == ValueKind::ref;
  const ValueType general = is_reference ? ValueType::ref(top_of(type.heap)) : ValueType{type.kind};
  return std::ranges::find(value_kinds, general, &decltype(value_kinds)::value_type::second)->first;
}

wasm_externkind_t extern_kind_at(size_t index) {
  constexpr std::array<wasm_externkind_t, std::variant_size_v<ExternType>> kinds{
      WASM_EXTERN_FUNC, WASM_EXTERN_TABLE, WASM_EXTERN_MEMORY, WASM_EXTERN_GLOBAL,
      BACKSTOP_EXTERN_TAG};
  return kinds.at(index);
}

const wasm_externtype_t& any_type_at(const void* handle) {
  return required(static_cast<const wasm_externtype_t*>(handle), "type");
}

template <typename Type>
const Type& type_at(const void* handle) {
  return std::get<Type>(parts_of<Type>(handle).type);
}
template const FuncType& type_at(const void* handle);
template const TableType& type_at(const void* handle);
template const MemoryType& type_at(const void* handle);
template const GlobalType& type_at(const void* handle);
template const TagType& type_at(const void* handle);

uint32_t saturate(uint64_t size) {
  return static_cast<uint32_t>(std::min<uint64_t>(size, UINT32_MAX));
}

#define BACKSTOP_C_EXTERN_TYPE(NAME)                     \
  NAME##_t* NAME##_copy(const NAME##_t* type) {          \
    return reinterpret_cast<NAME##_t*>(copy_type(type)); \
  }                                                      \
  void NAME##_delete(NAME##_t* type) {                   \
    delete reinterpret_cast<wasm_externtype_t*>(type);   \
  }

extern "C" {

BACKSTOP_C_EXTERN_TYPE(wasm_externtype)
BACKSTOP_C_EXTERN_TYPE(wasm_functype)
BACKSTOP_C_EXTERN_TYPE(wasm_globaltype)
BACKSTOP_C_EXTERN_TYPE(wasm_tabletype)
BACKSTOP_C_EXTERN_TYPE(wasm_memorytype)

BACKSTOP_C_KIND_OF(externtype, functype, is_type<FuncType>)
BACKSTOP_C_KIND_OF(externtype, globaltype, is_type<GlobalType>)
BACKSTOP_C_KIND_OF(externtype, tabletype, is_type<TableType>)
BACKSTOP_C_KIND_OF(externtype, memorytype, is_type<MemoryType>)

wasm_valtype_t* wasm_valtype_new(wasm_valkind_t kind) {
  return guarded([&] {
    for (const auto& [known, type] : value_kinds) {
      if (known == kind) {
        return new wasm_valtype_t{type};
      }
    }
    refuse_number("kind of value", kind);
  });
}

wasm_valtype_t* wasm_valtype_copy(const wasm_valtype_t* type) {
  return guarded([&] { return new wasm_valtype_t{required(type, "value type")}; });
}

void wasm_valtype_delete(wasm_valtype_t* type) {
  delete type;
}

wasm_valkind_t wasm_valtype_kind(const wasm_valtype_t* type) {
  return guarded_kind([&] { return kind_of(required(type, "value type").type); });
}

wasm_externkind_t wasm_externtype_kind(const wasm_externtype_t* type) {
  return guarded_kind([&] { return extern_kind_at(any_type_at(type).type.index()); });
}

wasm_functype_t* wasm_functype_new(wasm_valtype_vec_t* params, wasm_valtype_vec_t* results) {
  const TypeList taken_params = TypeList::take(params);
  const TypeList taken_results = TypeList::take(results);
  return guarded([&] {
    FuncType type;
    type.params = read_list(taken_params);
    type.results = read_list(taken_results);
    return publish_type<wasm_functype_t>(std::move(type));
  });
}

const wasm_valtype_vec_t* wasm_functype_params(const wasm_functype_t* type) {
  return guarded([&] { return parts_of<FuncType>(type).params.get(); });
}

const wasm_valtype_vec_t* wasm_functype_results(const wasm_functype_t* type) {
  return guarded([&] { return parts_of<FuncType>(type).results.get(); });
}

wasm_globaltype_t* wasm_globaltype_new(wasm_valtype_t* content, wasm_mutability_t mutability) {
  const std::unique_ptr<wasm_valtype_t> taken{content};
  return guarded([&] {
    if (mutability != WASM_CONST && mutability != WASM_VAR) {
      refuse_number("mutability", mutability);
    }
    const GlobalType type{required(content, "value type").type, mutability == WASM_VAR};
    return publish_type<wasm_globaltype_t>(type);
  });
}

const wasm_valtype_t* wasm_globaltype_content(const wasm_globaltype_t* type) {
  return guarded([&] { return &parts_of<GlobalType>(type).content; });
}

wasm_mutability_t wasm_globaltype_mutability(const wasm_globaltype_t* type) {
  return guarded([&] { return type_at<GlobalType>(type).is_mutable ? WASM_VAR : WASM_CONST; });
}

wasm_tabletype_t* wasm_tabletype_new(wasm_valtype_t* element, const wasm_limits_t* limits) {
  const std::unique_ptr<wasm_valtype_t> taken{element};
  return guarded([&] {
    const TableType type{required(element, "value type").type};
    return publish_type<wasm_tabletype_t>(with_limits(type, limits));
  });
}

const wasm_valtype_t* wasm_tabletype_element(const wasm_tabletype_t* type) {
  return guarded([&] { return &parts_of<TableType>(type).content; });
}

const wasm_limits_t* wasm_tabletype_limits(const wasm_tabletype_t* type) {
  return guarded([&] { return &parts_of<TableType>(type).limits; });
}

wasm_memorytype_t* wasm_memorytype_new(const wasm_limits_t* limits) {
  return backstop_memorytype_new(limits, /*is_64=*/false, /*is_shared=*/false);
}

wasm_memorytype_t* backstop_memorytype_new(const wasm_limits_t* limits, bool is_64,
                                           bool is_shared) {
  return guarded([&] {
    const MemoryType type{.address = is_64 ? AddressType::i64 : AddressType::i32,
                          .is_shared = is_shared};
    return publish_type<wasm_memorytype_t>(with_limits(type, limits));
  });
}

const wasm_limits_t* wasm_memorytype_limits(const wasm_memorytype_t* type) {
  return guarded([&] { return &parts_of<MemoryType>(type).limits; });
}

bool backstop_memorytype_is_64(const wasm_memorytype_t* type) {
  return guarded([&] { return type_at<MemoryType>(type).address == AddressType::i64; });
}

bool backstop_memorytype_is_shared(const wasm_memorytype_t* type) {
  return guarded([&] { return type_at<MemoryType>(type).is_shared; });
}

wasm_externtype_t* backstop_tagtype_new(wasm_valtype_vec_t* params) {
  const TypeList taken = TypeList::take(params);
  return guarded([&] { return publish_type<wasm_externtype_t>(TagType{read_list(taken)}); });
}

const wasm_valtype_vec_t* backstop_tagtype_params(const wasm_externtype_t* type) {
  return guarded([&] { return parts_of<TagType>(type).params.get(); });
}

}  // extern "C"

}  // namespace backstop::c

wasm_externtype_t::wasm_externtype_t(backstop::ExternType source) : type(std::move(source)) {
  using namespace backstop;
  if (const auto* func = std::get_if<FuncType>(&type)) {
    params = c::make_list(func->params);
    results = c::make_list(func->results);
  } else if (const auto* table = std::get_if<TableType>(&type)) {
    content = {table->element};
    limits = c::limits_of(*table);
  } else if (const auto* memory = std::get_if<MemoryType>(&type)) {
    limits = c::limits_of(*memory);
  } else if (const auto* global = std::get_if<GlobalType>(&type)) {
    content = {global->value};
  } else {
    params = c::make_list(std::get<TagType>(type).params);
  }
}
