#include <backstop/binding.h>

#include <algorithm>
#include <array>
#include <memory_resource>
#include <utility>

#include "api/boundary.h"
#include "api/engine_state.h"
#include "api/internal.h"
#include "api/marshal.h"
#include "api/store_state.h"
#include "api/type_conversion.h"
#include "runtime/store/pages.h"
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

// The bits of a slot that a number has. The rest must be zero.
uint64_t mask_of(rt::ValueType type) {
  switch (type.representation()) {
    case rt::Representation::i32:
    case rt::Representation::f32:
      return UINT32_MAX;
    case rt::Representation::i64:
    case rt::Representation::f64:
      return UINT64_MAX;
    default:
      throw UsageError{"the function has a value that is no number"};
  }
}

uint64_t result_mask_of(const rt::DefinedType& type) {
  if (type.results.size() > 1) {
    throw UsageError{"the function has more than one result"};
  }
  return type.results.empty() ? 0 : mask_of(type.results.front());
}

class NumberBody final : public detail::HostFunction {
 public:
  NumberBody(const rt::DefinedType& type, NumberCallable callable)
      : count_(type.params.size()),
        result_mask_(result_mask_of(type)),
        callable_(std::move(callable)) {
    std::ranges::for_each(type.params, mask_of);
  }

  detail::HostOutcome call(Caller& caller, const detail::StoreId& store,
                           detail::Slot* slots) override {
    const Result<uint64_t> result = callable_(caller, {slots, count_});
    if (!result) {
      return fail_host_call(store, result.failure());
    }
    slots[0] = result.value() & result_mask_;
    return detail::HostOutcome::returned;
  }

  Invoker invoker() const override { return invoke<NumberBody>; }
  size_t size() const override { return sizeof *this; }

 private:
  size_t count_;
  uint64_t result_mask_;
  NumberCallable callable_;
};

template <typename Body, typename Callable>
Func add_import(Store& store, const Module& module, size_t position, Callable callable) {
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
  rt::FunctionInstance& function =
      add_host_function(state, rt::retain(type), std::make_unique<Body>(type, std::move(callable)));
  function.index = index;
  return state.wrap<Func>(&function);
}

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
  return add_import<ImportBody>(store, module, position, std::move(callable));
}

bool has_only_numbers(const FuncType& type) {
  const auto is_number = [](ValueType each) {
    return each.kind != ValueKind::ref && each.kind != ValueKind::v128;
  };
  return type.results.size() <= 1 && std::ranges::all_of(type.params, is_number) &&
         std::ranges::all_of(type.results, is_number);
}

Func make_number_import(Store& store, const Module& module, size_t position,
                        NumberCallable callable) {
  return add_import<NumberBody>(store, module, position, std::move(callable));
}

Result<uint64_t> call_with_numbers(const Func& func, std::span<const uint64_t> args) try {
  const detail::Handle& handle = detail::Access::handle(func);
  const auto [state, function] = detail::open<rt::FunctionInstance>(handle);
  const detail::Turn turn{handle.store, detail::Purpose::call};
  const rt::DefinedType& type = function.type();
  if (args.size() != type.params.size()) {
    throw UsageError{"the function takes another number of arguments"};
  }
  const uint64_t result_mask = result_mask_of(type);
  detail::Slot* const slots = state.context().transfer.data();
  for (size_t index = 0; index < args.size(); ++index) {
    slots[index] = args[index] & mask_of(type.params[index]);
  }
  if (!call_with_slots(handle)) {
    return take_failure(handle.store);
  }
  return slots[0] & result_mask;
} catch (const Error&) {
  return Failure::current();
}

void redirect_imports(const Func& from, const Func& to) {
  const auto [state, old_target] = detail::open<rt::FunctionInstance>(detail::Access::handle(from));
  state.require_own(detail::Access::handle(to).store, "function");
  auto& target = detail::open<rt::FunctionInstance>(detail::Access::handle(to)).object;
  if (&target.type() != &old_target.type()) {
    throw UsageError{"an import can be redirected only to a function of the same type"};
  }
  const detail::Turn turn{state.id()};
  for (rt::Instance* const instance : state.runtime().instances()) {
    for (const rt::Import& import : instance->module->imports) {
      const rt::FunctionIndex index{import.index};
      if (import.kind == rt::ExternalKind::function && &instance->function(index) == &old_target) {
        instance->at<rt::FunctionInstance*>(instance->layout.function(index)) = &target;
      }
    }
  }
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

void copy_sparsely(std::span<const uint8_t> source, uint8_t* target) {
  rt::copy_sparsely(source, target);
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
