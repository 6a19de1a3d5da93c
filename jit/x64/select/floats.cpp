// Scalar floating point, and conversions between scalars. The lanes above a scalar hold anything.

#include <bit>
#include <utility>

#include "jit/x64/select/selector.h"

namespace backstop::jit::x64 {

using namespace ir;
using enum rt::Opcode;

Argument Selector::sign_mask(Type lane, bool is_inverted) {
  if (lane == Type::f32) {
    return is_inverted ? splat(INT32_MAX) : splat(INT32_MIN);
  }
  return is_inverted ? splat(INT64_MAX) : splat(INT64_MIN);
}

// The processor's instruction gives its second operand for zeros and NaNs, so it runs both ways
// round; where either operand is a NaN, their sum is the quiet NaN that Wasm wants.
Argument Selector::select_extreme(Value value, const FloatShape& shape, bool is_minimum) {
  const Argument left = in_register(input(value, 0));
  const Argument right = in_register(input(value, 1));
  const Mnemonic extreme = is_minimum ? shape.min : shape.max;
  const Argument ordered =
      plain(is_minimum ? Inst::kIdVorps : Inst::kIdVandps, shape.type,
            {plain(extreme, shape.type, {left, right}), plain(extreme, shape.type, {right, left})});
  return plain(Inst::kIdVblendvps, shape.type,
               {ordered, plain(shape.add, shape.type, {left, right}),
                plain(shape.compare, shape.type, {left, right, immediate(unordered)})});
}

std::optional<Argument> Selector::select_float(Value value) {
  const Type type = node(value).type;
  const rt::Opcode opcode = node(value).opcode;
  if (opcode < f32_abs || opcode > f64_copysign) {
    return std::nullopt;
  }
  const bool is_single = type == Type::f32;
  const auto pick = [&](Mnemonic single, Mnemonic wide) { return is_single ? single : wide; };
  const auto binary = [&](Mnemonic mnemonic, bool commutes) {
    Value left = input(value, 0);
    Value right = input(value, 1);
    if (commutes && (can_absorb_load(left) || node(left).op == Op::constant)) {
      std::swap(left, right);
    }
    return plain(mnemonic, type, {in_register(left), register_or_memory(right)});
  };
  const auto rounded = [&](Rounding mode) {
    const Argument operand = in_register(input(value, 0));
    return plain(pick(Inst::kIdVroundss, Inst::kIdVroundsd), type,
                 {operand, operand, immediate(mode)});
  };
  const auto masked = [&](Mnemonic mnemonic, uint32_t position, bool is_inverted) {
    return plain(mnemonic, type,
                 {in_register(input(value, position)), sign_mask(type, is_inverted)});
  };
  const FloatShape shape{
      type, pick(Inst::kIdVaddss, Inst::kIdVaddsd), pick(Inst::kIdVminss, Inst::kIdVminsd),
      pick(Inst::kIdVmaxss, Inst::kIdVmaxsd), pick(Inst::kIdVcmpss, Inst::kIdVcmpsd)};

  switch (static_cast<rt::Opcode>(raw(opcode) - (is_single ? 0 : raw(f64_abs) - raw(f32_abs)))) {
    case f32_abs:
      return masked(Inst::kIdVandps, 0, true);
    case f32_neg:
      return masked(Inst::kIdVxorps, 0, false);
    case f32_copysign:
      return plain(Inst::kIdVorps, type,
                   {masked(Inst::kIdVandps, 0, true), masked(Inst::kIdVandps, 1, false)});
    case f32_ceil:
      return rounded(up);
    case f32_floor:
      return rounded(down);
    case f32_trunc:
      return rounded(toward_zero);
    case f32_nearest:
      return rounded(to_nearest);
    case f32_sqrt: {
      const Argument operand = in_register(input(value, 0));
      return plain(pick(Inst::kIdVsqrtss, Inst::kIdVsqrtsd), type, {operand, operand});
    }
    case f32_add:
      return binary(shape.add, true);
    case f32_sub:
      return binary(pick(Inst::kIdVsubss, Inst::kIdVsubsd), false);
    case f32_mul:
      return binary(pick(Inst::kIdVmulss, Inst::kIdVmulsd), true);
    case f32_div:
      return binary(pick(Inst::kIdVdivss, Inst::kIdVdivsd), false);
    case f32_min:
      return select_extreme(value, shape, true);
    default:
      return select_extreme(value, shape, false);
  }
}

std::optional<Argument> Selector::select_conversion(Value value) {
  const Type type = node(value).type;
  const Value operand = input(value, 0);
  const Mnemonic to_float = type == Type::f32 ? Inst::kIdVcvtsi2ss : Inst::kIdVcvtsi2sd;
  switch (node(value).opcode) {
    case i32_reinterpret_f32:
    case f32_reinterpret_i32:
      return plain(Inst::kIdVmovd, type, {in_register(operand)});
    case i64_reinterpret_f64:
    case f64_reinterpret_i64:
      return plain(Inst::kIdVmovq, type, {in_register(operand)});
    case f32_demote_f64:
    case f64_promote_f32: {
      const Argument source = in_register(operand);
      return plain(type == Type::f32 ? Inst::kIdVcvtsd2ss : Inst::kIdVcvtss2sd, type,
                   {source, source});
    }
    // A fresh zero keeps the result from waiting for whatever its register last held.
    case f32_convert_i32_s:
    case f32_convert_i64_s:
    case f64_convert_i32_s:
    case f64_convert_i64_s:
      return plain(to_float, type, {zero_vector(), register_or_memory(operand)});
    case f32_convert_i32_u:
    case f64_convert_i32_u:
      return plain(to_float, type, {zero_vector(), resized(anywhere(operand), sizeof(uint64_t))});
    case f32_convert_i64_u:
    case f64_convert_i64_u:
      return convert_unsigned(value, to_float);
    case i32_trunc_sat_f32_s:
    case i32_trunc_sat_f64_s:
    case i64_trunc_sat_f32_s:
    case i64_trunc_sat_f64_s:
      return emit(Form::truncate,
                  node(operand).type == Type::f32 ? Inst::kIdVcvttss2si : Inst::kIdVcvttsd2si, type,
                  {in_register(operand)});
    case i32_trunc_sat_f32_u:
    case i32_trunc_sat_f64_u:
    case i64_trunc_sat_f32_u:
    case i64_trunc_sat_f64_u:
      return truncate_unsigned(value);
    default:
      return std::nullopt;
  }
}

Argument Selector::truncate_unsigned(Value value) {
  const auto constant = [&](double number) {
    return pooled({std::bit_cast<uint64_t>(number), 0}, sizeof(number));
  };
  Argument operand = in_register(input(value, 0));
  if (node(input(value, 0)).type == Type::f32) {
    operand = plain(Inst::kIdVcvtss2sd, Type::f64, {operand, operand});
  }
  // This turns a NaN into zero as well.
  operand = plain(Inst::kIdVmaxsd, Type::f64, {operand, constant(0)});
  if (node(value).type == Type::i32) {
    return plain(Inst::kIdVcvttsd2si, Type::i64,
                 {plain(Inst::kIdVminsd, Type::f64, {operand, constant(UINT32_MAX)})});
  }

  // From 2^63 the first conversion gives just the top bit, and the second the others.
  constexpr double top_bit = 0x1p63;
  const Argument low = plain(Inst::kIdVcvttsd2si, Type::i64, {operand});
  const Argument rest = plain(Inst::kIdVcvttsd2si, Type::i64,
                              {plain(Inst::kIdVsubsd, Type::f64, {operand, constant(top_bit)})});
  const Argument is_high = shifted(Inst::kIdSar, Type::i64, low, bit_width(Type::i64) - 1);
  const Argument in_range =
      emit(Form::commutative, Inst::kIdOr, Type::i64,
           {low, emit(Form::commutative, Inst::kIdAnd, Type::i64, {rest, is_high})});
  const Argument greatest = materialize(Type::i64, UINT64_MAX);
  plain(Inst::kIdVucomisd, Type::none, {operand, constant(2 * top_bit)});
  return choose(Condition::kUnsignedGE, Type::i64, greatest, in_range);
}

// A number with its top bit set is halved, keeping the lost bit for rounding, and doubled after.
Argument Selector::convert_unsigned(Value value, Mnemonic convert) {
  const Type type = node(value).type;
  const Argument operand = in_register(input(value, 0));
  const Argument halved =
      emit(Form::commutative, Inst::kIdOr, Type::i64,
           {shifted(Inst::kIdShr, Type::i64, operand, 1),
            emit(Form::commutative, Inst::kIdAnd, Type::i64, {operand, immediate(1)})});
  const Argument zero = zero_vector();
  plain(Inst::kIdTest, Type::none, {operand, operand});
  const Argument converted =
      plain(convert, type, {zero, choose(Condition::kSign, Type::i64, halved, operand)});
  const Argument doubled =
      plain(type == Type::f32 ? Inst::kIdVaddss : Inst::kIdVaddsd, type, {converted, converted});
  return choose(Condition::kSign, type, doubled, converted);
}

}  // namespace backstop::jit::x64
