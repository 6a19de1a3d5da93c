#include "jit/arm64/select/selector.h"

#include <algorithm>
#include <array>
#include <utility>

namespace backstop::jit::arm64 {

using namespace ir;

namespace {

backend::Constraints constraints_of(Form form, Type result) {
  switch (form) {
    case Form::accumulate:
    case Form::copy:
      return {.tied_arguments = 1, .first_late_argument = 1};
    case Form::call:
      return {.is_result_moved = true, .result_hint = result_register(result)};
    case Form::atomic:
      return {.first_late_argument = 0};
    default:
      return {};
  }
}

}  // namespace

Selection select_instructions(const Function& function) {
  return Selector{function}.run();
}

Name::Name(rt::Opcode opcode) {
  using Prefix = std::pair<std::string_view, Shape>;
  static constexpr auto prefixes = std::to_array<Prefix>({{"f32", Shape::s},
                                                          {"f64", Shape::d},
                                                          {"i16x8", Shape::h8},
                                                          {"i32x4", Shape::s4},
                                                          {"f32x4", Shape::s4},
                                                          {"i64x2", Shape::d2},
                                                          {"f64x2", Shape::d2}});
  const std::string_view whole = rt::info(opcode).name;
  const size_t dot = whole.find('.');
  const auto* const prefix = std::ranges::find(prefixes, whole.substr(0, dot), &Prefix::first);
  if (prefix != prefixes.end()) {
    shape = prefix->second;
  }
  is_float = whole.starts_with('f');
  operation = whole.substr(dot + 1);
}

Argument Selector::select_numeric(Value value) {
  if (const std::optional<Test> test =
          sets_flags(node(value)) ? select_test(value) : test_chain(value, 0)) {
    return plain(Inst::kIdCset, Shape::w, {when(set_flags(*test))});
  }
  for (const auto family : {&Selector::select_integer, &Selector::select_conversion}) {
    if (const std::optional<Argument> result = (this->*family)(value)) {
      return *result;
    }
  }
  return select_vector(value);
}

Argument Selector::emit(Instruction instruction, Type result, std::span<const Argument> arguments,
                        regalloc::Instruction effects) {
  if (instruction.result_shape == Shape::none) {
    instruction.result_shape = shape_of(result);
  }
  const backend::Constraints constraints = constraints_of(instruction.form, result);
  return {.shape = instruction.result_shape,
          .base = append(instruction, result, arguments, constraints, effects)};
}

Argument Selector::plain(Mnemonic mnemonic, Shape result, Arguments arguments) {
  return emit({.result_shape = result, .mnemonic = mnemonic}, type_of(result), arguments);
}

Argument Selector::accumulate(Mnemonic mnemonic, Shape result, Arguments arguments, uint8_t lane) {
  return emit(
      {.form = Form::accumulate, .result_shape = result, .result_lane = lane, .mnemonic = mnemonic},
      type_of(result), arguments);
}

}  // namespace backstop::jit::arm64
