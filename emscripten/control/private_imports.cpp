#include "emscripten/control/private_imports.h"

#include <cmath>
#include <utility>
#include <vector>

#include "emscripten/program/abi.h"
#include "emscripten/program/guest.h"

namespace backstop::emscripten {
namespace {

// The objects of the running handlers that enclose the innermost, by depth.
class EnclosingHandlers {
 public:
  Result<Address> operator()(uint32_t depth, Address object) {
    if (depth >= max_depth) {
      return aborted("catch handlers are unbalanced or nested too deeply");
    }
    if (depth >= objects_.size()) {
      objects_.resize(depth + 1);
    }
    return std::exchange(objects_[depth], object);
  }

 private:
  static constexpr uint32_t max_depth = 1U << 22;

  std::vector<Address> objects_;
};

Result<> rethrow_nothing() {
  return aborted("`throw;` with no exception being handled");
}

// As JavaScript converts a value for a parameter or result of another type. One that is absent is
// 0.
Value convert(std::span<const Value> values, size_t index, const ValueType& type) {
  Value value = index < values.size() ? values[index] : Value{0};
  if (value.kind() == Value::zero(type).kind()) {
    return value;
  }
  double number = 0;
  if (value.kind() == ValueKind::i32) {
    number = value.i32();
  } else if (value.kind() == ValueKind::f32 || value.kind() == ValueKind::f64) {
    number = value.kind() == ValueKind::f32 ? value.f32() : value.f64();
  } else {
    throw Trap{TrapKind::indirect_call_type_mismatch};
  }
  if (type == ValueType::f32 || type == ValueType::f64) {
    return type == ValueType::f32 ? Value{static_cast<float>(number)} : Value{number};
  }
  if (type != ValueType::i32) {
    throw Trap{TrapKind::indirect_call_type_mismatch};
  }
  constexpr double modulus = 0x1p32;
  const auto whole = static_cast<int64_t>(std::isfinite(number) ? std::fmod(number, modulus) : 0);
  return Value{static_cast<uint32_t>(whole)};
}

Func make_lenient_call(Store& store, const FuncType& own_type) {
  const auto call = [own_type](Caller& caller, std::span<const Value> given,
                               std::span<Value> results) -> Result<> {
    const Table table = table_of(caller.instance());
    const auto index = static_cast<uint32_t>(given.front().i32());
    if (index >= table.size()) {
      return Trap{TrapKind::undefined_element};
    }
    const Ref entry = table.get(index);
    if (entry.is_null()) {
      return Trap{TrapKind::uninitialized_element};
    }
    const Func callee = entry.as_func();
    const FuncType type = callee.type();
    std::vector<Value> arguments;
    arguments.reserve(type.params.size());
    for (const ValueType& param : type.params) {
      arguments.push_back(convert(given, arguments.size() + 1, param));
    }
    const Result<std::vector<Value>> outcome = callee.try_call(arguments);
    if (!outcome) {
      return outcome.failure();
    }
    for (size_t position = 0; position < results.size(); ++position) {
      results[position] = convert(outcome.value(), position, own_type.results[position]);
    }
    return {};
  };
  return {store, own_type, call};
}

}  // namespace

std::optional<Extern> make_private_import(Store& store, const Import& import) {
  if (import.name == private_import::exchange_caught) {
    return Func{store, EnclosingHandlers{}};
  }
  if (import.name == private_import::rethrow_nothing) {
    return Func{store, rethrow_nothing};
  }
  const auto* const type = std::get_if<FuncType>(&import.type);
  if (import.name == private_import::call_leniently && type != nullptr && !type->params.empty()) {
    return make_lenient_call(store, *type);
  }
  return std::nullopt;
}

}  // namespace backstop::emscripten
