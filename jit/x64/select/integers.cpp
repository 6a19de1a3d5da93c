// Scalar integer arithmetic, apart from division.

#include <bit>
#include <climits>
#include <utility>

#include "jit/x64/select/selector.h"

namespace backstop::jit::x64 {

using namespace ir;
using enum rt::Opcode;

std::optional<Argument> Selector::select_integer(Value value) {
  const Type type = node(value).type;
  const Value first = input(value, 0);
  const auto counted = [&](Mnemonic mnemonic) {
    return plain(mnemonic, type, {register_or_memory(first)});
  };
  const auto extended = [&](Mnemonic mnemonic, uint8_t from) {
    if (can_absorb_load(first) && rt::info(node(first).opcode).access_size == from) {
      return plain(mnemonic, type, {absorb_load(first)});
    }
    return plain(mnemonic, type, {resized(anywhere(first), from)});
  };

  switch (as_i32(node(value).opcode)) {
    case i32_add:
      return select_add(value);
    case i32_sub:
      if (const auto difference = select_with_carry(value, first, input(value, 1))) {
        return difference;
      }
      if (small_constant(first) == 0) {
        return emit(Form::destructive, Inst::kIdNeg, type, {anywhere(input(value, 1))});
      }
      return emit(Form::destructive, Inst::kIdSub, type,
                  {anywhere(first), any_operand(input(value, 1))});
    case i32_mul:
      return select_multiply(value);
    case i32_and:
      return select_and(value);
    case i32_or:
      return commutative(value, Inst::kIdOr);
    case i32_xor:
      return commutative(value, Inst::kIdXor);
    case i32_shl:
      return select_shift(value, Inst::kIdShl, Inst::kIdShlx);
    case i32_shr_s:
      return select_shift(value, Inst::kIdSar, Inst::kIdSarx);
    case i32_shr_u:
      return select_shift(value, Inst::kIdShr, Inst::kIdShrx);
    case i32_rotl:
      return select_rotate(value, true);
    case i32_rotr:
      return select_rotate(value, false);
    case i32_div_s:
      return select_division(value, true, false);
    case i32_div_u:
      return select_division(value, false, false);
    case i32_rem_s:
      return select_division(value, true, true);
    case i32_rem_u:
      return select_division(value, false, true);
    case i32_clz:
      return counted(Inst::kIdLzcnt);
    case i32_ctz:
      return counted(Inst::kIdTzcnt);
    case i32_popcnt:
      return counted(Inst::kIdPopcnt);
    case i32_wrap_i64:
      return extended(Inst::kIdMov, sizeof(uint32_t));
    case i32_extend8_s:
    case i64_extend8_s:
      return extended(Inst::kIdMovsx, sizeof(uint8_t));
    case i32_extend16_s:
    case i64_extend16_s:
      return extended(Inst::kIdMovsx, sizeof(uint16_t));
    case i64_extend32_s:
    case i64_extend_i32_s:
      return extended(Inst::kIdMovsxd, sizeof(uint32_t));
    default:
      return std::nullopt;
  }
}

Argument Selector::commutative(Value value, Mnemonic mnemonic) {
  Value left = input(value, 0);
  Value right = input(value, 1);
  if (can_absorb_load(left) && !small_constant(right)) {
    std::swap(left, right);
  }
  return emit(Form::commutative, mnemonic, node(value).type, {anywhere(left), any_operand(right)});
}

// If `value` is 1 or 0 as one number is below another, without sign: those two.
std::optional<std::pair<ir::Value, ir::Value>> Selector::as_carry(Value value) const {
  if (node(value).is(i64_extend_i32_u) && can_absorb(value)) {
    value = input(value, 0);
  }
  const rt::Opcode opcode = as_i32(node(value).opcode);
  if ((opcode != i32_lt_u && opcode != i32_gt_u) || !can_absorb(value)) {
    return std::nullopt;
  }
  const uint32_t lesser = opcode == i32_lt_u ? 0 : 1;
  return std::pair{input(value, lesser), input(value, 1 - lesser)};
}

// `value` adds `carry` to `other`, or subtracts it. If `other` is the same operation, one
// instruction does both.
std::optional<Argument> Selector::select_with_carry(Value value, Value other, Value carry) {
  const auto compared = as_carry(carry);
  if (!compared) {
    return std::nullopt;
  }
  const auto number = [this](Value operand) {
    const std::optional<int32_t> constant = small_constant(operand);
    return constant ? immediate(*constant) : anywhere(operand);
  };
  const bool is_double = node(other).is(node(value).opcode) && can_absorb(other);
  const Argument left = anywhere(is_double ? input(other, 0) : other);
  const Argument right = is_double ? number(input(other, 1)) : immediate(0);
  plain(Inst::kIdCmp, Type::none, {in_register(compared->first), number(compared->second)});
  const bool is_sum = as_i32(node(value).opcode) == i32_add;
  return emit(is_sum ? Form::commutative : Form::destructive, is_sum ? Inst::kIdAdc : Inst::kIdSbb,
              node(value).type, {left, right});
}

// Takes a carry into an `adc`, or a scaled operand into an `lea`.
Argument Selector::select_add(Value value) {
  const Type type = node(value).type;
  for (const uint32_t side : {0U, 1U}) {
    const Value scaled = input(value, side);
    const Value other = input(value, 1 - side);
    if (const std::optional<Argument> sum = select_with_carry(value, other, input(value, side))) {
      return *sum;
    }
    if (!node(scaled).is(with_type(i32_shl, type)) || !can_absorb(scaled)) {
      continue;
    }
    const std::optional<uint64_t> shift = function_.constant_bits(input(scaled, 1));
    if (shift && *shift <= largest_address_shift) {
      const std::optional<int32_t> displacement = small_constant(other);
      const Argument address{
          .kind = Argument::Kind::memory,
          .shift = static_cast<uint8_t>(*shift),
          .base = displacement ? regalloc::no_virtual_register : in_register(other).base,
          .index = in_register(input(scaled, 0)).base,
          .number = displacement.value_or(0)};
      return plain(Inst::kIdLea, type, {address});
    }
  }
  return commutative(value, Inst::kIdAdd);
}

Argument Selector::select_and(Value value) {
  const Type type = node(value).type;
  const std::optional<uint64_t> mask = function_.constant_bits(input(value, 1));
  if (mask == UINT8_MAX || mask == UINT16_MAX || mask == UINT32_MAX) {
    const auto size = static_cast<uint8_t>(std::bit_width(*mask) / CHAR_BIT);
    return plain(mask == UINT32_MAX ? Inst::kIdMov : Inst::kIdMovzx, Type::i32,
                 {resized(anywhere(input(value, 0)), size)});
  }
  for (const uint32_t side : {0U, 1U}) {
    const Value inverted = input(value, side);
    if (!mask && node(inverted).is(with_type(i32_xor, type)) && can_absorb(inverted) &&
        small_constant(input(inverted, 1)) == -1) {
      return plain(Inst::kIdAndn, type,
                   {in_register(input(inverted, 0)), register_or_memory(input(value, 1 - side))});
    }
  }
  return commutative(value, Inst::kIdAnd);
}

Argument Selector::select_multiply(Value value) {
  const Type type = node(value).type;
  const std::optional<int32_t> factor = small_constant(input(value, 1));
  if (!factor) {
    return commutative(value, Inst::kIdImul);
  }
  const uint32_t rest = static_cast<uint32_t>(*factor) - 1;
  if (std::has_single_bit(rest) && std::countr_zero(rest) <= largest_address_shift) {
    const VirtualRegister operand = in_register(input(value, 0)).base;
    return plain(Inst::kIdLea, type,
                 {{.kind = Argument::Kind::memory,
                   .shift = static_cast<uint8_t>(std::countr_zero(rest)),
                   .base = operand,
                   .index = operand}});
  }
  return plain(Inst::kIdImul, type, {register_or_memory(input(value, 0)), immediate(*factor)});
}

Argument Selector::select_shift(Value value, Mnemonic by_constant, Mnemonic by_register) {
  const Type type = node(value).type;
  if (const std::optional<uint64_t> bits = function_.constant_bits(input(value, 1))) {
    return shifted(by_constant, type, anywhere(input(value, 0)),
                   static_cast<int64_t>(*bits % bit_width(type)));
  }
  return plain(by_register, type,
               {register_or_memory(input(value, 0)), in_register(unmasked_count(value))});
}

Argument Selector::select_rotate(Value value, bool is_left) {
  const Type type = node(value).type;
  if (const std::optional<uint64_t> bits = function_.constant_bits(input(value, 1))) {
    const uint64_t right = (is_left ? -*bits : *bits) % bit_width(type);
    return plain(Inst::kIdRorx, type,
                 {register_or_memory(input(value, 0)), immediate(static_cast<int64_t>(right))});
  }
  // Two shifts, so as not to tie the count to cl.
  const Argument operand = in_register(input(value, 0));
  const Argument count = in_register(input(value, 1));
  const Argument rest = emit(Form::destructive, Inst::kIdNeg, type, {count});
  return emit(Form::commutative, Inst::kIdOr, type,
              {plain(Inst::kIdShlx, type, {operand, is_left ? count : rest}),
               plain(Inst::kIdShrx, type, {operand, is_left ? rest : count})});
}

}  // namespace backstop::jit::x64
