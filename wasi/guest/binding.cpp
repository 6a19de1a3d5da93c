#include "wasi/guest/binding.h"

#include <fmt/core.h>

#include <algorithm>

#include "posix/error.h"

namespace backstop::wasi {

const std::vector<Binding>& join(std::initializer_list<std::span<const Binding>> groups) {
  auto* const bindings = new std::vector<Binding>;
  for (const std::span<const Binding> group : groups) {
    bindings->insert(bindings->end(), group.begin(), group.end());
  }
  return *bindings;
}

namespace binder {
namespace {

ValueType type_of(Passing passing, Width width) {
  switch (passing) {
    case Passing::f32:
      return ValueType::f32;
    case Passing::f64:
      return ValueType::f64;
    case Passing::i64:
      return ValueType::i64;
    case Passing::word:
      return width == Width::bits64 ? ValueType::i64 : ValueType::i32;
    default:
      return ValueType::i32;
  }
}

}  // namespace

FuncType Choice::type() const {
  FuncType type;
  for (const Passing parameter : binding->parameters) {
    type.params.push_back(type_of(parameter, width));
  }
  if (binding->result != Passing::none) {
    type.results.push_back(type_of(binding->result, width));
  }
  return type;
}

void Choice::serve(Call& call, rt::Slot* slots) const {
  try {
    const uint64_t bits = binding->invoke(call, slots);
    *slots = type_of(binding->result, width) == ValueType::i32 ? static_cast<uint32_t>(bits) : bits;
  } catch (const CallError& failure) {
    if (binding->result != Passing::i32) {
      throw Trap(fmt::format("{}: {}", binding->name, describe(failure)));
    }
    *slots = static_cast<uint32_t>(call.result_of(failure));
  } catch (const Interrupted&) {
    throw Trap(TrapKind::interrupted);
  } catch (const PipeSignal&) {
    throw Exit(WasiOptions::broken_pipe_status);
  }
}

std::optional<Choice> choose(std::span<const Binding> bindings, const Import& import) {
  const auto* wanted = std::get_if<FuncType>(&import.type);
  std::optional<Choice> first;
  for (const Binding& binding : bindings) {
    if (binding.name != import.name) {
      continue;
    }
    for (const Width width : {Width::bits32, Width::bits64}) {
      const Choice choice{&binding, width};
      if (wanted != nullptr && choice.type() == *wanted) {
        return choice;
      }
      first = first.value_or(choice);
    }
  }
  return first;
}

}  // namespace binder
}  // namespace backstop::wasi
