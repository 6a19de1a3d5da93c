// Comparisons: as flags for the instruction that follows, or as a register that a branch tests.

#include <array>
#include <bit>
#include <utility>

#include "jit/arm64/select/selector.h"
#include "jit/ir/known_bits.h"

namespace backstop::jit::arm64 {

using namespace ir;
using enum rt::Opcode;
using asmjit::arm::negateCond;

namespace {

Condition condition_of(rt::Opcode comparison) {
  using enum asmjit::arm::CondCode;
  // In the order of the opcode table, from eq. Of those for floats, only kNE holds for a NaN.
  constexpr std::array for_integers{kEQ, kNE, kLT, kLO, kGT, kHI, kLE, kLS, kGE, kHS};
  constexpr std::array for_floats{kEQ, kNE, kMI, kGT, kLS, kGE};
  return is_float_comparison(comparison)
             ? for_floats[(raw(comparison) - raw(f32_eq)) % for_floats.size()]
             : for_integers[raw(as_i32(comparison)) - raw(i32_eq)];
}

// Flags under which such a condition, or its negation, holds.
uint64_t flags_for(Condition condition) {
  constexpr uint64_t negative = 0b1000;
  constexpr uint64_t zero = 0b0100;
  constexpr uint64_t carry = 0b0010;
  switch (condition) {
    case Condition::kEQ:
    case Condition::kLE:
      return zero;
    case Condition::kHS:
    case Condition::kHI:
      return carry;
    case Condition::kLT:
    case Condition::kMI:
      return negative;
    default:
      return 0;
  }
}

}  // namespace

bool Selector::sets_flags(const Node& node) {
  return is_comparison(node) || node.is(v128_any_true) || node.is(i8x16_all_true) ||
         node.is(i16x8_all_true) || node.is(i32x4_all_true) || node.is(i64x2_all_true);
}

// The test's condition holds if the value is not zero.
Selector::Test Selector::select_test(Value condition, unsigned depth) {
  const Tested tested = without_zero_tests(condition, true);
  std::optional<Test> test;
  if (is_nearby(tested) && sets_flags(node(tested.value))) {
    test = test_comparison(tested.value);
  } else if (tested.may_absorb && can_absorb(tested.value)) {
    test = test_chain(tested.value, depth);
    test = test ? test : test_bits(tested.value);
  }
  if (!test) {
    test = Test{Condition::kNE, Tests::whole_register, operand(tested.value)};
  }
  if (tested.is_negated) {
    test->condition = negateCond(test->condition);
  }
  return *test;
}

Selector::Test Selector::test_comparison(Value comparison) {
  const rt::Opcode opcode = as_i32(node(comparison).opcode);
  if (is_float_comparison(opcode)) {
    return {compare_floats(comparison)};
  }
  if (!is_integer_comparison(opcode)) {
    return test_vector(comparison);
  }
  const Type type = node(input(comparison, 0)).type;
  const std::optional<uint64_t> bound = function_.constant_bits(input(comparison, 1));
  const bool tests_sign = (bound == 0 && (opcode == i32_lt_s || opcode == i32_ge_s)) ||
                          (bound == all_ones(type) && (opcode == i32_le_s || opcode == i32_gt_s));
  if (!tests_sign) {
    return {compare_integers(comparison)};
  }
  return {opcode == i32_lt_s || opcode == i32_le_s ? Condition::kNE : Condition::kEQ,
          Tests::one_bit, operand(input(comparison, 0)), static_cast<uint8_t>(bit_width(type) - 1)};
}

std::optional<Selector::Test> Selector::test_bits(Value value) {
  if (as_i32(node(value).opcode) != i32_and) {
    return std::nullopt;
  }
  const Argument left = operand(input(value, 0));
  const uint64_t mask = function_.constant_bits(input(value, 1)).value_or(0);
  if (std::has_single_bit(mask)) {
    return Test{Condition::kNE, Tests::one_bit, left, static_cast<uint8_t>(std::countr_zero(mask))};
  }
  if (is_logical_immediate(mask, node(value).type)) {
    plain(Inst::kIdTst, Shape::none, {left, immediate(mask)});
  } else {
    combine(Inst::kIdTst, Shape::none, left, input(value, 1), Family::logical);
  }
  return Test{Condition::kNE};
}

// `a and b` or `a or b`. ccmp makes the second comparison only if the first has not decided.
std::optional<Selector::Test> Selector::test_chain(Value value, unsigned depth) {
  constexpr unsigned longest_chain = 4;
  constexpr uint64_t largest_immediate = 31;
  const bool needs_both = node(value).is(i32_and);
  if ((!needs_both && !node(value).is(i32_or)) || depth == longest_chain) {
    return std::nullopt;
  }
  const auto is_comparable = [&](Value side) {
    return is_comparison(node(side)) && can_absorb(side);
  };
  Value first = input(value, 0);
  Value second = input(value, 1);
  if (!is_comparable(second)) {
    std::swap(first, second);
  }
  if (!is_comparable(second) || possible_bits(function_, first) > 1) {
    return std::nullopt;
  }

  const Argument left = operand(input(second, 0));
  const std::optional<uint64_t> bits = function_.constant_bits(input(second, 1));
  const bool has_floats = is_float_comparison(node(second).opcode);
  const bool is_small = !has_floats && bits && *bits <= largest_immediate;
  const Argument right = is_small ? immediate(*bits) : operand(input(second, 1));
  const Condition holds = set_flags(select_test(first, depth + 1));
  const Condition condition = condition_of(node(second).opcode);
  plain(has_floats ? Inst::kIdFccmp_v : Inst::kIdCcmp, Shape::none,
        {left, right, immediate(flags_for(needs_both ? negateCond(condition) : condition)),
         when(needs_both ? holds : negateCond(holds))});
  return Test{condition};
}

Selector::Test Selector::test_vector(Value test) {
  const Shape shape = Name{node(test).opcode}.shape;
  const Argument lanes = input_as(test, 0, shape);
  const auto any_of = [&](const Argument& vector) {
    const Argument words = viewed(vector, Shape::s4);
    const Argument folded = plain(Inst::kIdUmaxp_v, Shape::s4, {words, words});
    return plain(Inst::kIdFmov_v, Shape::x, {viewed(folded, Shape::d)});
  };
  if (node(test).is(v128_any_true)) {
    return {Condition::kNE, Tests::whole_register, any_of(lanes)};
  }
  if (shape == Shape::d2) {
    const Argument zeros = plain(Inst::kIdCmeq_v, shape, {lanes, immediate(0)});
    return {Condition::kEQ, Tests::whole_register, any_of(zeros)};
  }
  const Argument least = plain(Inst::kIdUminv_v, one_lane(shape), {lanes});
  return {Condition::kNE, Tests::whole_register,
          plain(Inst::kIdFmov_v, Shape::w, {viewed(least, Shape::s)})};
}

Condition Selector::compare_integers(Value comparison) {
  Value left = input(comparison, 0);
  Value right = input(comparison, 1);
  rt::Opcode opcode = as_i32(node(comparison).opcode);
  if (const std::optional<uint64_t> bits = function_.constant_bits(right)) {
    const uint64_t negated = -*bits & all_ones(node(left).type);
    const bool subtracts = is_arithmetic_immediate(*bits);
    if (subtracts || is_arithmetic_immediate(negated)) {
      plain(subtracts ? Inst::kIdCmp : Inst::kIdCmn, Shape::none,
            {operand(left), immediate(subtracts ? *bits : negated)});
      return condition_of(opcode);
    }
  }
  if (as_modified(left, Family::arithmetic) && !as_modified(right, Family::arithmetic)) {
    std::swap(left, right);
    opcode = *commuted(opcode);
  }
  combine(Inst::kIdCmp, Shape::none, operand(left), right, Family::arithmetic);
  return condition_of(opcode);
}

Condition Selector::compare_floats(Value comparison) {
  const Value right = input(comparison, 1);
  plain(Inst::kIdFcmp_v, Shape::none,
        {in_register(input(comparison, 0)),
         function_.constant_bits(right) == 0 ? immediate(0) : in_register(right)});
  return condition_of(node(comparison).opcode);
}

Condition Selector::set_flags(const Test& test) {
  if (test.tests == Tests::whole_register) {
    plain(Inst::kIdCmp, Shape::none, {test.value, immediate(0)});
  } else if (test.tests == Tests::one_bit) {
    plain(Inst::kIdTst, Shape::none, {test.value, immediate(uint64_t{1} << test.bit)});
  }
  return test.condition;
}

void Selector::emit_conditional(Instruction instruction, Value condition,
                                std::span<const Argument> arguments) {
  const Test test = select_test(condition);
  instruction.condition = test.condition;
  instruction.tests = test.tests;
  instruction.tested_bit = test.bit;
  List<Argument> all;
  if (test.tests != Tests::flags) {
    all.push_back(test.value);
  }
  all.insert(all.end(), arguments.begin(), arguments.end());
  emit(instruction, Type::none, all);
}

Argument Selector::select_choice(Value value) {
  const Type type = node(value).type;
  const Shape shape = shape_of(type);
  Value if_true = input(value, 1);
  Value if_false = input(value, 2);
  Condition condition = set_flags(select_test(input(value, 0)));
  if (type == Type::v128) {
    const Argument mask = plain(Inst::kIdCsetm, Shape::w, {when(condition)});
    return accumulate(
        Inst::kIdBsl_v, shape,
        {plain(Inst::kIdDup_v, shape, {mask}), in_register(if_true), in_register(if_false)});
  }
  if (!is_integer(type)) {
    return plain(Inst::kIdFcsel_v, shape,
                 {in_register(if_true), in_register(if_false), when(condition)});
  }

  // The second choice can be zero plus one, or zero inverted.
  const auto is_unit = [&](Value choice) {
    const std::optional<uint64_t> bits = function_.constant_bits(choice);
    return bits == 1 || bits == all_ones(type);
  };
  if (is_unit(if_true)) {
    std::swap(if_true, if_false);
    condition = negateCond(condition);
  }
  if (is_unit(if_false)) {
    return plain(node(if_false).immediate == 1 ? Inst::kIdCsinc : Inst::kIdCsinv, shape,
                 {operand_or_zero(if_true), zero_register(shape), when(condition)});
  }
  return plain(Inst::kIdCsel, shape,
               {operand_or_zero(if_true), operand_or_zero(if_false), when(condition)});
}

}  // namespace backstop::jit::arm64
