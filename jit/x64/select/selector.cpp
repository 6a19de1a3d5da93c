#include "jit/x64/select/selector.h"

namespace backstop::jit::x64 {

using namespace ir;
using backend::Constraints;

namespace {

[[gnu::always_inline]] inline Constraints constraints_of(const Instruction& instruction,
                                                         Type result) {
  switch (instruction.form) {
    case Form::destructive:
      return {.tied_arguments = 1, .first_late_argument = 1};
    case Form::commutative:
    case Form::select:
    case Form::copy:
      return {.tied_arguments = Constraints::all};
    case Form::constant:
      return {.is_result_moved = true};
    case Form::call:
      return {.is_result_moved = true, .result_hint = result_register(result)};
    case Form::widening:
      return {.is_result_moved = true,
              .result_hint = static_cast<Register>(instruction.immediate),
              .first_late_argument = 1};
    case Form::atomic:
      return {.is_result_moved = true, .result_hint = reg::rax, .first_late_argument = 0};
    default:
      return {};
  }
}

}  // namespace

Selection select_instructions(const Function& function) {
  return Selector{function}.run();
}

Argument Selector::select_numeric(Value value) {
  if (sets_flags(node(value))) {
    return emit({.form = Form::set_condition, .condition = compare(value, true)}, Type::i32, {});
  }
  for (const auto family : {&Selector::select_integer, &Selector::select_float,
                            &Selector::select_conversion, &Selector::select_lanes}) {
    if (const std::optional<Argument> result = (this->*family)(value)) {
      return *result;
    }
  }
  return select_vector(value);
}

Argument Selector::emit(const Instruction& instruction, Type result,
                        std::span<const Argument> arguments, regalloc::Instruction effects) {
  const VirtualRegister defined =
      append(instruction, result, arguments, constraints_of(instruction, result), effects);
  selection_.instructions.back().result_size = size_of(result);
  return {.size = size_of(result), .base = defined};
}

}  // namespace backstop::jit::x64
