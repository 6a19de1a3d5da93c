// Vector arithmetic. A relaxed instruction gives the answer that runtime/exec defines for it.

#include <climits>
#include <stdexcept>
#include <string>

#include "jit/x64/select/selector.h"
#include "jit/x64/select/vector_tables.h"

namespace backstop::jit::x64 {

using namespace ir;
using enum rt::Opcode;
using vector_tables::find;

namespace {

constexpr int64_t half_of_i32 = 16;
constexpr int64_t half_of_i64 = 32;

}  // namespace

Argument Selector::select_vector(Value value) {
  if (const vector_tables::Direct* row = find(vector_tables::direct, node(value).opcode)) {
    std::array<Argument, 3> arguments{};
    size_t count = 0;
    Value last = input(value, 0);
    if (node(value).operand_count == 2) {
      const uint32_t first = row->order == vector_tables::exchanged ? 1 : 0;
      arguments[count++] = in_register(input(value, first));
      last = input(value, 1 - first);
    }
    arguments[count++] = register_or_memory(last);
    if (row->mode) {
      arguments[count++] = immediate(*row->mode);
    }
    return emit({.mnemonic = row->mnemonic}, Type::v128, {arguments.data(), count});
  }
  for (const auto family :
       {&Selector::select_vector_comparison, &Selector::select_vector_shift,
        &Selector::select_vector_widening, &Selector::select_vector_conversion}) {
    if (const std::optional<Argument> result = (this->*family)(value)) {
      return *result;
    }
  }
  return select_vector_sequence(value);
}

std::optional<Argument> Selector::select_vector_comparison(Value value) {
  const rt::Opcode opcode = node(value).opcode;
  const auto negated = [&](const Argument& mask) {
    return vector(Inst::kIdVpxor, {mask, splat(UINT64_MAX)});
  };
  if (opcode == v128_not) {
    return negated(in_register(input(value, 0)));
  }
  if (opcode == i64x2_le_s || opcode == i64x2_ge_s) {
    const uint32_t first = opcode == i64x2_le_s ? 0 : 1;
    return negated(vector(Inst::kIdVpcmpgtq, {in_register(input(value, first)),
                                              register_or_memory(input(value, 1 - first))}));
  }
  const vector_tables::Comparison* row = find(vector_tables::comparisons, opcode);
  if (row == nullptr) {
    return std::nullopt;
  }
  const Argument left = in_register(input(value, 0));
  Argument right = register_or_memory(input(value, 1));
  if (row->extreme != Inst::kIdNone) {
    right = vector(row->extreme, {left, right});
  }
  const Argument mask = vector(row->equality, {left, right});
  return row->is_negated ? negated(mask) : mask;
}

std::optional<Argument> Selector::select_vector_shift(Value value) {
  const vector_tables::Shift* row = find(vector_tables::shifts, node(value).opcode);
  if (row == nullptr) {
    return std::nullopt;
  }
  const std::optional<int32_t> constant = small_constant(input(value, 1));
  const int32_t count_mask = row->lane_bits - 1;
  const Argument count =
      constant ? immediate(*constant & count_mask)
               : vector(Inst::kIdVmovd, {emit(Form::commutative, Inst::kIdAnd, Type::i32,
                                              {anywhere(input(value, 1)), immediate(count_mask)})});
  const bool is_bytes = row->lane_bits == CHAR_BIT;
  // A constant's lane, shifted likewise.
  const auto moved = [&](uint64_t lane) {
    const Argument shifted = vector(row->mnemonic, {load_pooled(splat(lane), Type::v128), count});
    return is_bytes ? vector(Inst::kIdVpbroadcastb, {shifted}) : shifted;
  };

  Argument result = vector(row->mnemonic, {in_register(input(value, 0)), count});
  if (is_bytes) {
    result = vector(Inst::kIdVpand, {result, moved(UINT8_MAX)});
  }
  if (row->restores_sign) {
    const Argument sign = moved(uint64_t{1} << count_mask);
    result = vector(is_bytes ? Inst::kIdVpsubb : Inst::kIdVpsubq,
                    {vector(Inst::kIdVpxor, {result, sign}), sign});
  }
  return result;
}

std::optional<Argument> Selector::select_vector_widening(Value value) {
  const vector_tables::Widening* row = find(vector_tables::widenings, node(value).opcode);
  if (row == nullptr) {
    return std::nullopt;
  }
  const auto widened = [&](uint32_t position) {
    const Argument lanes = in_register(input(value, position));
    return vector(row->widen,
                  {row->is_high ? vector(Inst::kIdVpunpckhqdq, {lanes, lanes}) : lanes});
  };
  return row->multiply == Inst::kIdNone ? widened(0)
                                        : vector(row->multiply, {widened(0), widened(1)});
}

std::optional<Argument> Selector::select_vector_conversion(Value value) {
  // Added to a double below it, this leaves the whole number in the low bits.
  constexpr double whole_bits = 0x1p52;
  constexpr float top_bit = 0x1p31F;
  const auto operand = [&] { return in_register(input(value, 0)); };
  const auto without_nans = [&](Mnemonic compare) {
    const Argument lanes = operand();
    return vector(Inst::kIdVandps, {lanes, vector(compare, {lanes, lanes, immediate(equal)})});
  };
  const auto at_least = [&](const Argument& lanes, float bound) {
    return vector(Inst::kIdVcmpps, {lanes, splat(bound), immediate(greater_or_equal)});
  };

  switch (node(value).opcode) {
    case i32x4_trunc_sat_f32x4_s:
    case i32x4_relaxed_trunc_f32x4_s: {
      const Argument lanes = without_nans(Inst::kIdVcmpps);
      return vector(Inst::kIdVpxor,
                    {vector(Inst::kIdVcvttps2dq, {lanes}), at_least(lanes, top_bit)});
    }
    case i32x4_trunc_sat_f32x4_u:
    case i32x4_relaxed_trunc_f32x4_u: {
      const Argument lanes = vector(Inst::kIdVmaxps, {operand(), zero_vector()});
      const Argument low = vector(Inst::kIdVcvttps2dq, {lanes});
      const Argument rest =
          vector(Inst::kIdVcvttps2dq, {vector(Inst::kIdVsubps, {lanes, splat(top_bit)})});
      const Argument in_range =
          vector(Inst::kIdVpor, {low, vector(Inst::kIdVpand, {rest, at_least(lanes, top_bit)})});
      return vector(Inst::kIdVpor, {in_range, at_least(lanes, 2 * top_bit)});
    }
    case i32x4_trunc_sat_f64x2_s_zero:
    case i32x4_relaxed_trunc_f64x2_s_zero:
      return vector(
          Inst::kIdVcvttpd2dq,
          {vector(Inst::kIdVminpd, {without_nans(Inst::kIdVcmppd), splat<double>(INT32_MAX)})});
    case i32x4_trunc_sat_f64x2_u_zero:
    case i32x4_relaxed_trunc_f64x2_u_zero: {
      constexpr int64_t even_lanes = 0b10'00'10'00;
      const Argument zero = zero_vector();
      Argument lanes = vector(Inst::kIdVmaxpd, {operand(), zero});
      lanes = vector(Inst::kIdVminpd, {lanes, splat<double>(UINT32_MAX)});
      lanes = vector(Inst::kIdVroundpd, {lanes, immediate(toward_zero)});
      lanes = vector(Inst::kIdVaddpd, {lanes, splat(whole_bits)});
      return vector(Inst::kIdVshufps, {lanes, zero, immediate(even_lanes)});
    }
    case f32x4_convert_i32x4_u: {
      // Both halves convert exactly, so only the sum is rounded.
      const Argument lanes = operand();
      const Argument low = vector(Inst::kIdVcvtdq2ps,
                                  {vector(Inst::kIdVpand, {lanes, splat<uint32_t>(UINT16_MAX)})});
      const Argument high =
          vector(Inst::kIdVcvtdq2ps, {vector(Inst::kIdVpsrld, {lanes, immediate(half_of_i32)})});
      return emit(Form::destructive, Inst::kIdVfmadd231ps, Type::v128,
                  {low, high, splat<float>(1 << half_of_i32)});
    }
    case f64x2_convert_low_i32x4_u: {
      const Argument lanes = vector(Inst::kIdVpmovzxdq, {operand()});
      return vector(Inst::kIdVsubpd,
                    {vector(Inst::kIdVpor, {lanes, splat(whole_bits)}), splat(whole_bits)});
    }
    default:
      return std::nullopt;
  }
}

Argument Selector::select_vector_sequence(Value value) {
  constexpr FloatShape singles{Type::v128, Inst::kIdVaddps, Inst::kIdVminps, Inst::kIdVmaxps,
                               Inst::kIdVcmpps};
  constexpr FloatShape doubles{Type::v128, Inst::kIdVaddpd, Inst::kIdVminpd, Inst::kIdVmaxpd,
                               Inst::kIdVcmppd};
  const auto operand = [&](uint32_t position) { return in_register(input(value, position)); };
  const auto negated = [&](Mnemonic subtract) {
    return vector(subtract, {zero_vector(), operand(0)});
  };
  const auto fused = [&](Mnemonic mnemonic) {
    return emit(Form::destructive, mnemonic, Type::v128,
                {operand(2), operand(0), register_or_memory(input(value, 1))});
  };
  const auto high_halves = [&](const Argument& lanes) {
    return vector(Inst::kIdVpsrlq, {lanes, immediate(half_of_i64)});
  };

  const rt::Opcode opcode = node(value).opcode;
  switch (opcode) {
    case i8x16_neg:
      return negated(Inst::kIdVpsubb);
    case i16x8_neg:
      return negated(Inst::kIdVpsubw);
    case i32x4_neg:
      return negated(Inst::kIdVpsubd);
    case i64x2_neg:
      return negated(Inst::kIdVpsubq);
    case i64x2_abs:
      return vector(Inst::kIdVblendvpd, {operand(0), negated(Inst::kIdVpsubq), operand(0)});
    case f32x4_abs:
    case f64x2_abs:
      return vector(Inst::kIdVandps,
                    {operand(0), sign_mask(opcode == f32x4_abs ? Type::f32 : Type::f64, true)});
    case f32x4_neg:
    case f64x2_neg:
      return vector(Inst::kIdVxorps,
                    {operand(0), sign_mask(opcode == f32x4_neg ? Type::f32 : Type::f64, false)});
    case f32x4_min:
    case f32x4_max:
      return select_extreme(value, singles, opcode == f32x4_min);
    case f64x2_min:
    case f64x2_max:
      return select_extreme(value, doubles, opcode == f64x2_min);
    case f32x4_relaxed_madd:
      return fused(Inst::kIdVfmadd231ps);
    case f32x4_relaxed_nmadd:
      return fused(Inst::kIdVfnmadd231ps);
    case f64x2_relaxed_madd:
      return fused(Inst::kIdVfmadd231pd);
    case f64x2_relaxed_nmadd:
      return fused(Inst::kIdVfnmadd231pd);
    case v128_bitselect:
    case i8x16_relaxed_laneselect:
    case i16x8_relaxed_laneselect:
    case i32x4_relaxed_laneselect:
    case i64x2_relaxed_laneselect: {
      const Argument mask = operand(2);
      return vector(Inst::kIdVpor,
                    {vector(Inst::kIdVpand, {mask, register_or_memory(input(value, 0))}),
                     vector(Inst::kIdVpandn, {mask, register_or_memory(input(value, 1))})});
    }
    case i64x2_mul: {
      const Argument left = operand(0);
      const Argument right = operand(1);
      const Argument cross =
          vector(Inst::kIdVpaddq, {vector(Inst::kIdVpmuludq, {high_halves(left), right}),
                                   vector(Inst::kIdVpmuludq, {left, high_halves(right)})});
      return vector(Inst::kIdVpaddq, {vector(Inst::kIdVpsllq, {cross, immediate(half_of_i64)}),
                                      vector(Inst::kIdVpmuludq, {left, right})});
    }
    case i8x16_popcnt: {
      constexpr VectorBits nibble_counts{0x0302020102010100, 0x0403030203020201};
      constexpr int64_t nibble_bits = 4;
      const Argument table = load_pooled(pooled(nibble_counts), Type::v128);
      const auto count = [&](const Argument& bytes) {
        const Argument nibbles = splat<uint8_t>((1 << nibble_bits) - 1);
        return vector(Inst::kIdVpshufb, {table, vector(Inst::kIdVpand, {bytes, nibbles})});
      };
      const Argument high = vector(Inst::kIdVpsrlw, {operand(0), immediate(nibble_bits)});
      return vector(Inst::kIdVpaddb, {count(operand(0)), count(high)});
    }
    case i16x8_q15mulr_sat_s: {
      // Only -1 times -1 overflows, and nothing else gives the least value.
      const Argument product = vector(Inst::kIdVpmulhrsw, {operand(0), operand(1)});
      return vector(Inst::kIdVpxor,
                    {product, vector(Inst::kIdVpcmpeqw, {product, splat<int16_t>(INT16_MIN)})});
    }
    case i16x8_extadd_pairwise_i8x16_s:
      return vector(Inst::kIdVpmaddubsw, {load_pooled(splat<uint8_t>(1), Type::v128), operand(0)});
    case i16x8_extadd_pairwise_i8x16_u:
      return vector(Inst::kIdVpmaddubsw, {operand(0), splat<uint8_t>(1)});
    case i32x4_extadd_pairwise_i16x8_s:
      return vector(Inst::kIdVpmaddwd, {operand(0), splat<uint16_t>(1)});
    case i32x4_extadd_pairwise_i16x8_u:
      return vector(Inst::kIdVpaddd,
                    {vector(Inst::kIdVpsrld, {operand(0), immediate(half_of_i32)}),
                     vector(Inst::kIdVpand, {operand(0), splat<uint32_t>(UINT16_MAX)})});
    case i32x4_relaxed_dot_i8x16_i7x16_add_s: {
      const Argument pairs = vector(Inst::kIdVpmaddubsw, {operand(1), operand(0)});
      return vector(Inst::kIdVpaddd,
                    {vector(Inst::kIdVpmaddwd, {pairs, splat<uint16_t>(1)}), operand(2)});
    }
    default:
      throw std::logic_error("no x86-64 instructions for " + std::string{rt::info(opcode).name});
  }
}

}  // namespace backstop::jit::x64
