// Scalar integer arithmetic.

#include <bit>
#include <utility>

#include "jit/arm64/select/selector.h"

namespace backstop::jit::arm64 {

using namespace ir;
using enum rt::Opcode;

std::optional<Argument> Selector::select_integer(Value value) {
  const Shape shape = shape_of(node(value).type);
  const Value first = input(value, 0);
  const auto extended = [&](Mnemonic mnemonic) {
    return plain(mnemonic, shape, {viewed(operand(first), Shape::w)});
  };

  switch (as_i32(node(value).opcode)) {
    case i32_add:
      return select_add(value);
    case i32_sub:
      return select_subtract(value);
    case i32_mul:
      return select_multiply(value);
    case i32_and:
      return select_and(value);
    case i32_or:
      return select_logical(value, Inst::kIdOrr, Inst::kIdOrn);
    case i32_xor:
      if (function_.constant_bits(input(value, 1)) == all_ones(node(value).type)) {
        return plain(Inst::kIdMvn, shape, {operand(first)});
      }
      return select_logical(value, Inst::kIdEor, Inst::kIdEon);
    case i32_shl:
      return select_shift(value, Inst::kIdLsl);
    case i32_shr_s:
      return select_shift(value, Inst::kIdAsr);
    case i32_shr_u:
      return select_shift(value, Inst::kIdLsr);
    case i32_rotl:
    case i32_rotr:
      return select_shift(value, Inst::kIdRor);
    case i32_div_s:
      return select_division(value, Inst::kIdSdiv, false);
    case i32_div_u:
      return select_division(value, Inst::kIdUdiv, false);
    case i32_rem_s:
      return select_division(value, Inst::kIdSdiv, true);
    case i32_rem_u:
      return select_division(value, Inst::kIdUdiv, true);
    case i32_clz:
      return plain(Inst::kIdClz, shape, {operand(first)});
    case i32_ctz:
      return plain(Inst::kIdClz, shape, {plain(Inst::kIdRbit, shape, {operand(first)})});
    case i32_popcnt:
      return select_population_count(value);
    case i32_wrap_i64:
      return extended(Inst::kIdMov);
    case i32_extend8_s:
    case i64_extend8_s:
      return extended(Inst::kIdSxtb);
    case i32_extend16_s:
    case i64_extend16_s:
      return extended(Inst::kIdSxth);
    case i64_extend32_s:
    case i64_extend_i32_s:
      return extended(Inst::kIdSxtw);
    default:
      return std::nullopt;
  }
}

// If `value` is that operation with a constant, and can be absorbed: the constant.
std::optional<uint64_t> Selector::constant_step(Value value, rt::Opcode i32_opcode) const {
  if (as_i32(node(value).opcode) != i32_opcode || !can_absorb(value)) {
    return std::nullopt;
  }
  return function_.constant_bits(input(value, 1));
}

// In one instruction or two, if that is possible.
std::optional<Argument> Selector::add_constant(Value value, uint64_t addend) {
  const Type type = node(value).type;
  const bool is_negative = (addend & sign_bit(type)) != 0;
  const uint64_t distance = is_negative ? -addend & all_ones(type) : addend;
  if (!is_two_immediates(distance)) {
    return std::nullopt;
  }
  const Mnemonic mnemonic = is_negative ? Inst::kIdSub : Inst::kIdAdd;
  const Argument start = operand(value);
  if (is_arithmetic_immediate(distance)) {
    return plain(mnemonic, start.shape, {start, immediate(distance)});
  }
  const Argument most = plain(mnemonic, start.shape, {start, immediate(distance & high_immediate)});
  return plain(mnemonic, start.shape, {most, immediate(distance & low_immediate)});
}

Argument Selector::select_add(Value value) {
  const Shape shape = shape_of(node(value).type);
  if (const std::optional<uint64_t> addend = function_.constant_bits(input(value, 1))) {
    if (const std::optional<Argument> sum = add_constant(input(value, 0), *addend)) {
      return *sum;
    }
  }
  for (const uint32_t side : {1U, 0U}) {
    Value term = input(value, side);
    const Value other = input(value, 1 - side);
    if (as_modified(term, Family::arithmetic)) {
      return combine(Inst::kIdAdd, shape, operand(other), term, Family::arithmetic);
    }
    if (as_i32(node(term).opcode) == i32_mul && can_absorb(term)) {
      return plain(Inst::kIdMadd, shape,
                   {operand(input(term, 0)), operand(input(term, 1)), operand(other)});
    }
    if (node(term).is(i64_extend_i32_u) && can_absorb(term)) {
      term = input(term, 0);
    }
    if (is_comparison(node(term)) && can_absorb(term)) {
      return plain(Inst::kIdCinc, shape, {operand(other), when(set_flags(select_test(term)))});
    }
  }
  return plain(Inst::kIdAdd, shape, {operand(input(value, 0)), operand(input(value, 1))});
}

Argument Selector::select_subtract(Value value) {
  const Shape shape = shape_of(node(value).type);
  const Value left = input(value, 0);
  const Value right = input(value, 1);
  if (as_i32(node(right).opcode) == i32_mul && can_absorb(right)) {
    return plain(Inst::kIdMsub, shape,
                 {operand(input(right, 0)), operand(input(right, 1)), operand_or_zero(left)});
  }
  if (function_.constant_bits(left) == 0) {
    return plain(Inst::kIdNeg, shape, {operand(right)});
  }
  return combine(Inst::kIdSub, shape, operand(left), right, Family::arithmetic);
}

Argument Selector::select_multiply(Value value) {
  const Argument left = operand(input(value, 0));
  const uint64_t factor = function_.constant_bits(input(value, 1)).value_or(0);
  if (std::has_single_bit(factor - 1)) {
    return plain(
        Inst::kIdAdd, left.shape,
        {left, left, {.kind = Argument::Kind::modifier, .number = std::countr_zero(factor - 1)}});
  }
  return plain(Inst::kIdMul, left.shape, {left, operand(input(value, 1))});
}

Argument Selector::select_logical(Value value, Mnemonic mnemonic, Mnemonic with_inverse) {
  const Type type = node(value).type;
  const Shape shape = shape_of(type);
  Value left = input(value, 0);
  Value right = input(value, 1);
  if (const uint64_t bits = function_.constant_bits(right).value_or(0);
      is_logical_immediate(bits, type)) {
    return plain(mnemonic, shape, {operand(left), immediate(bits)});
  }
  const auto is_inverse = [&](Value side) {
    return constant_step(side, i32_xor) == all_ones(type);
  };
  if (is_inverse(left) || (as_modified(left, Family::logical) && !is_inverse(right))) {
    std::swap(left, right);
  }
  if (is_inverse(right)) {
    return combine(with_inverse, shape, operand(left), input(right, 0), Family::logical);
  }
  return combine(mnemonic, shape, operand(left), right, Family::logical);
}

Argument Selector::select_and(Value value) {
  const Type type = node(value).type;
  const Value left = input(value, 0);
  const uint64_t mask = function_.constant_bits(input(value, 1)).value_or(0);
  const std::optional<uint64_t> shift = constant_step(left, i32_shr_u);
  const auto width = static_cast<uint64_t>(std::countr_one(mask));
  if (shift && mask != 0 && std::has_single_bit(mask + 1) && *shift < bit_width(type) &&
      *shift + width <= bit_width(type)) {
    return plain(Inst::kIdUbfx, shape_of(type),
                 {operand(input(left, 0)), immediate(*shift), immediate(width)});
  }
  return select_logical(value, Inst::kIdAnd, Inst::kIdBic);
}

// The processor rotates only to the right.
Argument Selector::select_shift(Value value, Mnemonic mnemonic) {
  const Type type = node(value).type;
  const Shape shape = shape_of(type);
  const Value shifted = input(value, 0);
  const bool is_reversed = as_i32(node(value).opcode) == i32_rotl;
  const std::optional<uint64_t> bits = function_.constant_bits(input(value, 1));
  if (!bits) {
    const Argument count = operand(unmasked_count(value));
    return plain(mnemonic, shape,
                 {operand(shifted), is_reversed ? plain(Inst::kIdNeg, shape, {count}) : count});
  }

  const uint64_t count = (is_reversed ? -*bits : *bits) % bit_width(type);
  const uint64_t mask = constant_step(shifted, i32_and).value_or(0);
  const auto width = static_cast<uint64_t>(std::countr_one(mask));
  if (mnemonic == Inst::kIdLsl && mask != 0 && std::has_single_bit(mask + 1) &&
      count + width <= bit_width(type)) {
    return plain(Inst::kIdUbfiz, shape,
                 {operand(input(shifted, 0)), immediate(count), immediate(width)});
  }
  return plain(mnemonic, shape, {operand(shifted), immediate(count)});
}

Argument Selector::select_division(Value value, Mnemonic mnemonic, bool wants_remainder) {
  const Argument dividend = operand(input(value, 0));
  const Argument divisor = operand(input(value, 1));
  const Argument quotient = plain(mnemonic, dividend.shape, {dividend, divisor});
  return wants_remainder ? plain(Inst::kIdMsub, dividend.shape, {quotient, divisor, dividend})
                         : quotient;
}

// Only a vector can count its bits, for each byte.
Argument Selector::select_population_count(Value value) {
  const Argument bytes = plain(Inst::kIdFmov_v, Shape::d, {input_as(value, 0, Shape::x)});
  const Argument counts = plain(Inst::kIdCnt_v, Shape::b8, {viewed(bytes, Shape::b8)});
  const Argument sum = plain(Inst::kIdAddv_v, Shape::b, {counts});
  return plain(Inst::kIdFmov_v, Shape::w, {viewed(sum, Shape::s)});
}

Argument Selector::select_high_product(Value value) {
  return plain(node(value).immediate != 0 ? Inst::kIdSmulh : Inst::kIdUmulh, Shape::x,
               {in_register(input(value, 0)), in_register(input(value, 1))});
}

}  // namespace backstop::jit::arm64
