// Comparisons, as flags for the instruction that follows.

#include <utility>

#include "jit/x64/select/selector.h"

namespace backstop::jit::x64 {

using namespace ir;
using enum rt::Opcode;
using asmjit::x86::negateCond;
using asmjit::x86::reverseCond;

namespace {

Condition integer_condition(rt::Opcode opcode) {
  // In the order of the opcode table, from eq.
  constexpr std::array conditions{
      Condition::kEqual,    Condition::kNotEqual,   Condition::kSignedLT, Condition::kUnsignedLT,
      Condition::kSignedGT, Condition::kUnsignedGT, Condition::kSignedLE, Condition::kUnsignedLE,
      Condition::kSignedGE, Condition::kUnsignedGE};
  return conditions[raw(as_i32(opcode)) - raw(i32_eq)];
}

// What compares each lane with zero, for all_true.
Mnemonic lane_equality(rt::Opcode opcode) {
  switch (opcode) {
    case i8x16_all_true:
      return Inst::kIdVpcmpeqb;
    case i16x8_all_true:
      return Inst::kIdVpcmpeqw;
    case i32x4_all_true:
      return Inst::kIdVpcmpeqd;
    case i64x2_all_true:
      return Inst::kIdVpcmpeqq;
    default:
      return Inst::kIdNone;
  }
}

}  // namespace

bool Selector::sets_flags(const Node& node) {
  return is_comparison(node) || node.is(v128_any_true) ||
         lane_equality(node.opcode) != Inst::kIdNone;
}

void Selector::emit_conditional(Instruction instruction, Value condition,
                                std::span<const Argument> arguments) {
  instruction.condition = set_flags(condition);
  emit(instruction, Type::none, arguments);
}

// Returns the condition under which the value is not zero. Nothing that changes the flags may come
// between this and the instruction that reads them, and making a constant can.
Condition Selector::set_flags(Value condition) {
  return compare_with_zero(condition, true);
}

// Unless `is_only_use`, the comparison may be made more than once, and so can absorb nothing.
Condition Selector::compare(Value comparison, bool is_only_use) {
  const rt::Opcode opcode = node(comparison).opcode;
  if (is_integer_comparison(opcode)) {
    return compare_integers(comparison, is_only_use);
  }
  return is_float_comparison(opcode) ? compare_floats(comparison, is_only_use)
                                     : test_vector(comparison);
}

Condition Selector::compare_with_zero(Value value, bool may_absorb) {
  const Tested test = without_zero_tests(value, may_absorb);
  value = test.value;
  Condition condition = Condition::kNotZero;
  const Node& tested = node(value);
  const bool is_only_use = test.may_absorb && can_absorb(value);
  if (is_nearby(test) && sets_flags(tested)) {
    condition = compare(value, is_only_use);
  } else if (is_only_use && tested.is(with_type(i32_and, tested.type))) {
    test_common_bits(input(value, 0), input(value, 1));
  } else if (const auto count = is_only_use ? constant_shift(value) : std::nullopt) {
    test_bits(input(value, 0), static_cast<int32_t>(UINT32_MAX << *count));
  } else if (is_only_use && can_absorb_load(value)) {
    plain(Inst::kIdCmp, Type::none, {absorb_load(value), immediate(0)});
  } else {
    plain(Inst::kIdCmp, Type::none, {anywhere(value), immediate(0)});
  }
  return test.is_negated ? negateCond(condition) : condition;
}

// The count, if the value is an i32 shifted right by a constant.
std::optional<uint64_t> Selector::constant_shift(Value value) const {
  const auto count =
      node(value).is(i32_shr_u) ? function_.constant_bits(input(value, 1)) : std::nullopt;
  return count ? std::optional{*count % bit_width(Type::i32)} : std::nullopt;
}

void Selector::test_bits(Value value, int32_t mask) {
  if (can_absorb_load(value) && node(value).opcode == i32_load8_u) {
    plain(Inst::kIdTest, Type::none, {absorb_load(value), immediate(mask & UINT8_MAX)});
  } else {
    plain(Inst::kIdTest, Type::none, {register_or_memory(value), immediate(mask)});
  }
}

void Selector::test_common_bits(Value left, Value right) {
  // A test of zero could lead back here, as often as the function is long.
  const auto is_flag = [this](Value value) {
    return sets_flags(node(value)) && !tests_zero(value) && can_absorb(value);
  };
  const auto as_byte = [this](Value value) {
    const Instruction set{.form = Form::set_byte, .condition = compare(value, true)};
    return resized(emit(set, Type::i32, {}), sizeof(uint8_t));
  };
  if (const std::optional<int32_t> mask = small_constant(right)) {
    test_bits(left, *mask);
  } else if (is_flag(left) && is_flag(right)) {
    plain(Inst::kIdTest, Type::none, {as_byte(left), as_byte(right)});
  } else {
    plain(Inst::kIdTest, Type::none, {register_or_memory(left), in_register(right)});
  }
}

Condition Selector::compare_integers(Value comparison, bool is_only_use) {
  Value left = input(comparison, 0);
  Value right = input(comparison, 1);
  Condition condition = integer_condition(node(comparison).opcode);
  const std::optional<int32_t> constant = small_constant(right);
  const bool is_equality = condition == Condition::kEqual || condition == Condition::kNotEqual;
  if (tests_zero(comparison)) {
    const Condition is_set = compare_with_zero(left, is_only_use);
    return condition == Condition::kEqual ? negateCond(is_set) : is_set;
  }

  if (constant) {
    const bool is_unsigned = is_equality || rt::info(node(comparison).opcode).name.ends_with("_u");
    const rt::Opcode load = node(left).opcode;
    const bool is_byte =
        (load == i32_load8_u && is_unsigned && std::in_range<uint8_t>(*constant)) ||
        (load == i32_load8_s && std::in_range<int8_t>(*constant));
    if (is_byte && is_only_use && can_absorb_load(left)) {
      plain(Inst::kIdCmp, Type::none, {absorb_load(left), immediate(*constant)});
    } else {
      plain(Inst::kIdCmp, Type::none,
            {is_only_use ? register_or_memory(left) : anywhere(left), immediate(*constant)});
    }
    return condition;
  }

  if (can_absorb_load(left) && !can_absorb_load(right)) {
    std::swap(left, right);
    condition = reverseCond(condition);
  }
  plain(Inst::kIdCmp, Type::none,
        {in_register(left), is_only_use ? register_or_memory(right) : anywhere(right)});
  return condition;
}

Condition Selector::compare_floats(Value comparison, bool is_only_use) {
  Value left = input(comparison, 0);
  Value right = input(comparison, 1);
  const Type type = node(left).type;
  const bool is_single = type == Type::f32;
  const auto opcode = static_cast<rt::Opcode>(raw(node(comparison).opcode) -
                                              (is_single ? 0 : raw(f64_eq) - raw(f32_eq)));
  const auto second = [&] { return is_only_use ? register_or_memory(right) : anywhere(right); };
  const Mnemonic ordering = is_single ? Inst::kIdVucomiss : Inst::kIdVucomisd;

  if (opcode == f32_eq || opcode == f32_ne) {
    if (left == right) {
      plain(ordering, Type::none, {in_register(left), in_register(left)});
      return opcode == f32_ne ? Condition::kParityEven : Condition::kParityOdd;
    }
    // One flag cannot say both "equal" and "ordered", but a mask can.
    const Argument mask = plain(is_single ? Inst::kIdVcmpss : Inst::kIdVcmpsd, type,
                                {in_register(left), second(), immediate(equal)});
    plain(Inst::kIdCmp, Type::none, {plain(Inst::kIdVmovd, Type::i32, {mask}), immediate(0)});
    return opcode == f32_eq ? Condition::kNotZero : Condition::kZero;
  }

  // Only "above" is false for unordered operands.
  if (opcode == f32_lt || opcode == f32_le) {
    std::swap(left, right);
  }
  plain(ordering, Type::none, {in_register(left), second()});
  return opcode == f32_lt || opcode == f32_gt ? Condition::kUnsignedGT : Condition::kUnsignedGE;
}

Condition Selector::test_vector(Value test) {
  Argument lanes = in_register(input(test, 0));
  const Mnemonic equality = lane_equality(node(test).opcode);
  if (equality != Inst::kIdNone) {
    lanes = vector(equality, {lanes, zero_vector()});
  }
  plain(Inst::kIdVptest, Type::none, {lanes, lanes});
  return equality != Inst::kIdNone ? Condition::kZero : Condition::kNotZero;
}

Argument Selector::select_choice(Value value) {
  const Type type = node(value).type;
  const Value condition = input(value, 0);
  // Between floats, by a comparison of their own kind, a mask needs no branch.
  if (!is_integer(type) && is_float_comparison(node(condition).opcode) && can_absorb(condition) &&
      node(input(condition, 0)).type == type) {
    // In the order of the opcode table, from eq.
    constexpr std::array predicates{equal,   not_equal,     less,
                                    greater, less_or_equal, greater_or_equal};
    const size_t kind = (raw(node(condition).opcode) - raw(f32_eq)) % predicates.size();
    const Argument mask =
        plain(type == Type::f32 ? Inst::kIdVcmpss : Inst::kIdVcmpsd, type,
              {in_register(input(condition, 0)), register_or_memory(input(condition, 1)),
               immediate(predicates[kind])});
    return plain(Inst::kIdVblendvps, type,
                 {in_register(input(value, 2)), in_register(input(value, 1)), mask});
  }
  const Argument if_true = anywhere(input(value, 1));
  const Argument if_false = anywhere(input(value, 2));
  return choose(set_flags(condition), type, if_true, if_false);
}

Argument Selector::choose(Condition condition, Type type, const Argument& if_true,
                          const Argument& if_false) {
  return emit({.form = Form::select, .condition = condition}, type, std::array{if_false, if_true});
}

}  // namespace backstop::jit::x64
