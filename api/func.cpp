#include <backstop/func.h>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "api/boundary.h"
#include "api/internal.h"
#include "api/marshal.h"
#include "api/type_conversion.h"

namespace backstop {
namespace {

using detail::open;

class DynamicHostFunction final : public detail::HostFunction {
 public:
  DynamicHostFunction(const FuncType& type, DynamicCallable callable)
      : type_(detail::to_runtime(type)), callable_(std::move(callable)) {
    if (!callable_) {
      throw UsageError{"a host function needs a callable"};
    }
    for (const ValueType result : type.results) {
      zeros_.push_back(Value::zero(result));
    }
  }

  detail::HostOutcome call(Caller& caller, const detail::StoreId& store,
                           detail::Slot* slots) override {
    const std::vector<Value> args = read_values(state_of(store), type_->params, slots);
    std::vector<Value> results = zeros_;
    if (const Result<> result = callable_(caller, args, results); !result) {
      return fail_host_call(store, result.failure());
    }
    write_values(state_of(store), type_->results, results, slots, "result");
    return detail::HostOutcome::returned;
  }

  size_t size() const override { return sizeof *this + zeros_.size() * sizeof(Value); }

 private:
  rt::TypeHandle type_;
  DynamicCallable callable_;
  std::vector<Value> zeros_;
};

bool are_subtypes(const std::vector<rt::ValueType>& subs,
                  const std::vector<rt::ValueType>& supers) {
  return std::equal(subs.begin(), subs.end(), supers.begin(), supers.end(),
                    [](rt::ValueType sub, rt::ValueType super) { return is_subtype(sub, super); });
}

}  // namespace

Func::Func(Store& store, const FuncType& type, std::unique_ptr<detail::HostFunction> body)
    : handle_{
          detail::Access::id(store),
          &add_host_function(detail::state_of(store), detail::to_runtime(type), std::move(body))} {}

Func::Func(Store& store, const FuncType& type, DynamicCallable callable)
    : Func(store, type, std::make_unique<DynamicHostFunction>(type, std::move(callable))) {}

FuncType Func::type() const {
  return detail::to_public(open<rt::FunctionInstance>(handle_).object.type());
}

void Func::require_type(const FuncType& expected) const {
  const rt::DefinedType& actual = open<rt::FunctionInstance>(handle_).object.type();
  const rt::TypeHandle wanted = detail::to_runtime(expected);
  if (!are_subtypes(wanted->params, actual.params) ||
      !are_subtypes(actual.results, wanted->results)) {
    throw UsageError{fmt::format("the function has the type {}, not {}", to_string(type()),
                                 to_string(expected))};
  }
}

Result<std::vector<Value>> Func::try_call(std::span<const Value> args) const {
  try {
    const auto [state, function] = open<rt::FunctionInstance>(handle_);
    const detail::Turn turn{handle_.store, detail::Purpose::call};
    detail::Slot* slots = state.context().transfer.data();
    write_values(state, function.type().params, args, slots, "argument");
    if (!call_with_slots(handle_)) {
      return take_failure(handle_.store);
    }
    return read_values(state, function.type().results, slots);
  } catch (const Error&) {
    return Failure::current();
  }
}

Func internal::make_func(Store& store, const FuncType& type,
                         std::unique_ptr<detail::HostFunction> body) {
  return detail::Access::make<Func>(store, type, std::move(body));
}

Func internal::make_func(Store& store, const rt::DefinedType& type,
                         std::unique_ptr<detail::HostFunction> body) {
  detail::StoreState& state = detail::state_of(store);
  return state.wrap<Func>(&add_host_function(state, rt::retain(type), std::move(body)));
}

}  // namespace backstop
