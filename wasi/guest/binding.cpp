#include "wasi/guest/binding.h"

#include <fmt/core.h>

#include <algorithm>

#include "posix/error.h"
#include "runtime/module/lasting.h"

namespace backstop::wasi {

const std::vector<Binding>& join(std::initializer_list<std::span<const Binding>> groups) {
  std::vector<Binding>& bindings = rt::lasting(new std::vector<Binding>);
  for (const std::span<const Binding> group : groups) {
    bindings.insert(bindings.end(), group.begin(), group.end());
  }
  return bindings;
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

bool Choice::has_type(const FuncType& wanted) const {
  const auto is_passed_as = [this](Passing passing, const ValueType& type) {
    return type_of(passing, width) == type;
  };
  const std::span<const Passing> results{&binding->result,
                                         binding->result == Passing::none ? 0U : 1U};
  return std::ranges::equal(binding->parameters, wanted.params, is_passed_as) &&
         std::ranges::equal(results, wanted.results, is_passed_as);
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
      if (wanted != nullptr && choice.has_type(*wanted)) {
        return choice;
      }
      first = first.value_or(choice);
    }
  }
  return first;
}

// Where the module has the type already, it need not be looked up among those of the process.
Func make_import(Store& store, const Module& module, internal::ImportIndex index, Choice choice,
                 std::unique_ptr<backstop::detail::HostFunction> body) {
  const auto* wanted = std::get_if<FuncType>(&import_of(module, index).type);
  if (wanted == nullptr || !choice.has_type(*wanted)) {
    return internal::make_func(store, choice.type(), std::move(body));
  }
  const rt::Module& code = internal::runtime_of(module);
  const rt::FunctionIndex function{code.imports[rt::raw(index)].index};
  return internal::make_func(store, *code.functions[function].type, std::move(body));
}

}  // namespace binder
}  // namespace backstop::wasi
