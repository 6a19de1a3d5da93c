#include <backstop/binding.h>

#include <array>
#include <memory_resource>
#include <utility>

#include "api/boundary.h"
#include "api/engine_state.h"
#include "api/internal.h"
#include "api/marshal.h"
#include "api/store_state.h"
#include "api/type_conversion.h"
#include "tiering/cache/entry.h"

namespace backstop {
namespace {

class ImportBody final : public detail::HostFunction {
 public:
  // The store keeps `type` alive.
  ImportBody(const rt::DefinedType& type, DynamicCallable callable)
      : type_(type), callable_(std::move(callable)) {
    for (const ValueType result : detail::to_public(type.results)) {
      zeros_.push_back(Value::zero(result));
    }
  }

  detail::HostOutcome call(Caller& caller, const detail::StoreId& store,
                           detail::Slot* slots) override {
    constexpr size_t usual_count = 10;
    alignas(Value) std::array<std::byte, usual_count * sizeof(Value)> room;
    std::pmr::monotonic_buffer_resource memory{room.data(), room.size()};
    std::pmr::vector<Value> values{&memory};
    values.reserve(type_.params.size() + zeros_.size());

    const detail::Slot* next = slots;
    for (const rt::ValueType param : type_.params) {
      values.push_back(read_value(state_of(store), param, next));
      next += rt::slot_count(param.representation());
    }
    values.insert(values.end(), zeros_.begin(), zeros_.end());

    const std::span<Value> args = std::span{values}.first(type_.params.size());
    const std::span<Value> results = std::span{values}.last(zeros_.size());
    if (const Result<> result = callable_(caller, args, results); !result) {
      return fail_host_call(store, result.failure());
    }
    write_values(state_of(store), type_.results, results, slots, "result");
    return detail::HostOutcome::returned;
  }

  size_t size() const override { return sizeof *this + zeros_.size() * sizeof(Value); }

 private:
  const rt::DefinedType& type_;
  DynamicCallable callable_;
  std::vector<Value> zeros_;
};

rt::MemoryLimit& limit_in(const std::shared_ptr<void>& owner) {
  return *static_cast<rt::MemoryLimit*>(owner.get());
}

constexpr uint32_t only_record = 0;

std::unique_ptr<tiering::CacheEntry> entry_for(const Engine& engine, std::string_view kind,
                                               std::string_view source) {
  using namespace tiering;
  const auto& cache = detail::Access::state(engine)->tiers->options.cache;
  if (!cache) {
    return nullptr;
  }
  const Digest identity = digest_of({bytes_of(kind), bytes_of(source)});
  return std::make_unique<CacheEntry>(cache, identity, "of a binding", 0);
}

}  // namespace

Identity identity_of(const Extern& entity) {
  if (const Func* func = std::get_if<Func>(&entity)) {
    return identity_of(Ref{*func});
  }
  const void* const object =
      std::visit([](const auto& each) { return detail::Access::handle(each).object; }, entity);
  return Identity{reinterpret_cast<uintptr_t>(object)};
}

Identity identity_of(const Ref& ref) {
  return Identity{detail::Access::word(ref)};
}

Func make_import(Store& store, const Module& module, size_t position, DynamicCallable callable) {
  const rt::Module& code = internal::runtime_of(module);
  if (position >= code.imports.size() ||
      code.imports[position].kind != rt::ExternalKind::function) {
    throw UsageError{"the module imports no function at that position"};
  }
  if (!callable) {
    throw UsageError{"a host function needs a callable"};
  }
  const rt::FunctionIndex index{code.imports[position].index};
  const rt::DefinedType& type = *code.functions[index].type;
  detail::StoreState& state = detail::state_of(store);
  rt::FunctionInstance& function = add_host_function(
      state, rt::retain(type), std::make_unique<ImportBody>(type, std::move(callable)));
  function.index = index;
  return state.wrap<Func>(&function);
}

uint32_t index_of(const Func& func) {
  return raw(detail::open<rt::FunctionInstance>(detail::Access::handle(func)).object.index);
}

std::vector<std::span<const uint8_t>> custom_sections(const Module& module, std::string_view name) {
  std::vector<std::span<const uint8_t>> found;
  for (const rt::CustomSection& section : internal::runtime_of(module).custom_sections) {
    if (section.name == name) {
      found.push_back(section.bytes);
    }
  }
  return found;
}

MemoryAccount::MemoryAccount(const Store& store) : limit_(internal::memory_limit_of(store)) {}

bool MemoryAccount::try_charge(uint64_t bytes) const {
  return limit_in(limit_).try_charge(bytes);
}

void MemoryAccount::refund(uint64_t bytes) const {
  limit_in(limit_).refund(bytes);
}

uint64_t MemoryAccount::room() const {
  return limit_in(limit_).room();
}

std::unique_ptr<Store> make_companion_store(Store& store) {
  detail::StoreState& state = detail::state_of(store);
  const detail::Turn turn{state.id()};
  return detail::Access::make_thread_store(state.engine(), state.limits(), state.thread_group());
}

std::optional<std::vector<uint8_t>> find_in_cache(const Engine& engine, std::string_view kind,
                                                  std::string_view source) {
  const auto entry = entry_for(engine, kind, source);
  return entry ? entry->read(only_record) : std::nullopt;
}

void keep_in_cache(const Engine& engine, std::string_view kind, std::string_view source,
                   std::span<const uint8_t> result) {
  if (const auto entry = entry_for(engine, kind, source)) {
    entry->add(only_record, {result.begin(), result.end()});
  }
}

}  // namespace backstop
