#include "wasi/binding.h"

#include <fmt/core.h>

#include "wasi/error.h"

namespace backstop::wasi {

std::vector<Binding> join(std::initializer_list<std::span<const Binding>> groups) {
  std::vector<Binding> bindings;
  for (const std::span<const Binding> group : groups) {
    bindings.insert(bindings.end(), group.begin(), group.end());
  }
  return bindings;
}

namespace detail {
namespace {

ValueType type_of(Passing passing, Width width) {
  if (passing == Passing::f64) {
    return ValueType::f64;
  }
  const bool is_wide =
      passing == Passing::i64 || (passing == Passing::word && width == Width::bits64);
  return is_wide ? ValueType::i64 : ValueType::i32;
}

FuncType type_of(const Binding& binding, Width width) {
  FuncType type;
  for (const Passing parameter : binding.parameters) {
    type.params.push_back(type_of(parameter, width));
  }
  if (binding.result != Passing::none) {
    type.results.push_back(type_of(binding.result, width));
  }
  return type;
}

}  // namespace

uint64_t bits_of(const Value& argument) {
  if (argument.kind() == ValueKind::i32) {
    return static_cast<uint32_t>(argument.i32());
  }
  return static_cast<uint64_t>(argument.i64());
}

std::optional<Choice> choose(std::span<const Binding> bindings, const Import& import) {
  const auto* wanted = std::get_if<FuncType>(&import.type);
  std::optional<Choice> first;
  for (const Binding& binding : bindings) {
    if (binding.name != import.name) {
      continue;
    }
    for (const Width width : {Width::bits32, Width::bits64}) {
      Choice choice{&binding, width, type_of(binding, width)};
      if (wanted != nullptr && choice.type == *wanted) {
        return choice;
      }
      if (!first) {
        first = std::move(choice);
      }
    }
  }
  return first;
}

Result<> serve(const Binding& binding, Call& call, int error_sign, std::span<const Value> arguments,
               std::span<Value> results) {
  try {
    const uint64_t bits = binding.invoke(call, arguments);
    for (Value& result : results) {
      result = result.kind() == ValueKind::i32 ? Value(static_cast<uint32_t>(bits)) : Value(bits);
    }
  } catch (const CallError& failure) {
    if (binding.result != Passing::i32) {
      return Trap(fmt::format("{}: {}", binding.name, describe(failure)));
    }
    results.front() = Value(error_sign * guest_errno(failure));
  } catch (const Interrupted&) {
    return Trap(TrapKind::interrupted);
  }
  return {};
}

}  // namespace detail
}  // namespace backstop::wasi
