// Arithmetic on floats and vectors. The lanes above a scalar hold anything. A relaxed instruction
// gives the answer that runtime/numeric defines for it, even where the processor has a shorter way.

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>

#include "jit/arm64/select/selector.h"
#include "jit/arm64/select/vector_tables.h"

namespace backstop::jit::arm64 {

using namespace ir;
using enum rt::Opcode;

Argument Selector::select_vector(Value value) {
  const Name name{node(value).opcode};
  for (const auto family :
       {&Selector::select_lanewise, &Selector::select_lanes, &Selector::select_resizing,
        &Selector::select_vector_shift, &Selector::select_float_sequence}) {
    if (const std::optional<Argument> result = (this->*family)(value, name)) {
      return *result;
    }
  }
  return select_integer_sequence(value);
}

std::optional<Argument> Selector::select_lanewise(Value value, const Name& name) {
  using namespace vector_tables;
  const auto table = name.is_float ? std::span<const Lanewise>{floats} : integers;
  const auto row = std::ranges::find(table, name.operation, &Lanewise::operation);
  if (row == table.end() || node(value).is(i64x2_mul)) {
    return std::nullopt;
  }
  if (node(value).operand_count == 1) {
    return plain(row->mnemonic, name.shape, {input_as(value, 0, name.shape)});
  }
  const uint32_t first = row->twist == operands_exchanged ? 1 : 0;
  const Argument result =
      plain(row->mnemonic, name.shape,
            {input_as(value, first, name.shape), input_as(value, 1 - first, name.shape)});
  return row->twist == result_inverted
             ? plain(Inst::kIdMvn_v, Shape::b16, {viewed(result, Shape::b16)})
             : result;
}

std::optional<Argument> Selector::select_resizing(Value value, const Name& name) {
  const bool is_signed = name.operation.ends_with("_s");
  if (name.operation.starts_with("narrow")) {
    const Shape wide = lanes_of(lane_size_log2(name.shape) + 1);
    const Argument low = plain(is_signed ? Inst::kIdSqxtn_v : Inst::kIdSqxtun_v,
                               low_half(name.shape), {input_as(value, 0, wide)});
    return accumulate(is_signed ? Inst::kIdSqxtn2_v : Inst::kIdSqxtun2_v, name.shape,
                      {low, input_as(value, 1, wide)});
  }
  for (const vector_tables::Widening& row : vector_tables::widenings) {
    if (!name.operation.starts_with(row.operation)) {
      continue;
    }
    const Mnemonic mnemonic = is_signed ? row.with_sign : row.without_sign;
    const Shape from = row.takes_low_half ? low_half(narrower(name.shape)) : narrower(name.shape);
    const Argument first = input_as(value, 0, from);
    return node(value).operand_count == 1
               ? plain(mnemonic, name.shape, {first})
               : plain(mnemonic, name.shape, {first, input_as(value, 1, from)});
  }
  return std::nullopt;
}

std::optional<Argument> Selector::select_vector_shift(Value value, const Name& name) {
  const bool is_left = name.operation == "shl";
  const bool is_signed = name.operation == "shr_s";
  if (!is_left && !name.operation.starts_with("shr")) {
    return std::nullopt;
  }
  const Argument lanes = input_as(value, 0, name.shape);
  const uint64_t count_mask = lane_bits(name.shape) - 1;
  if (const std::optional<uint64_t> bits = function_.constant_bits(input(value, 1))) {
    const Mnemonic right = is_signed ? Inst::kIdSshr_v : Inst::kIdUshr_v;
    const uint64_t count = *bits & count_mask;
    return count == 0
               ? lanes
               : plain(is_left ? Inst::kIdShl_v : right, name.shape, {lanes, immediate(count)});
  }

  // The lowest byte of each lane is its count, and a negative one shifts to the right.
  Argument count = plain(Inst::kIdAnd, Shape::w, {operand(input(value, 1)), immediate(count_mask)});
  if (!is_left) {
    count = plain(Inst::kIdNeg, Shape::w, {count});
  }
  const Argument counts = plain(Inst::kIdDup_v, Shape::b16, {count});
  return plain(is_signed ? Inst::kIdSshl_v : Inst::kIdUshl_v, name.shape,
               {lanes, viewed(counts, name.shape)});
}

std::optional<Argument> Selector::select_float_sequence(Value value, const Name& name) {
  const auto lanes = [&](uint32_t position) { return input_as(value, position, name.shape); };
  // Where the operand at `greater` is the greater, the one at `chosen`; elsewhere the other.
  const auto choose = [&](uint32_t greater, uint32_t chosen) {
    const Argument mask = plain(Inst::kIdFcmgt_v, name.shape, {lanes(greater), lanes(1 - greater)});
    return accumulate(
        Inst::kIdBsl_v, Shape::b16,
        {mask, input_as(value, chosen, Shape::b16), input_as(value, 1 - chosen, Shape::b16)});
  };

  switch (node(value).opcode) {
    case f32_copysign:
    case f64_copysign: {
      const uint64_t sign = sign_bit(name.shape == Shape::s ? Type::i32 : Type::i64);
      return accumulate(Inst::kIdBsl_v, Shape::b8,
                        {literal(node(value).type, {sign, 0}), input_as(value, 1, Shape::b8),
                         input_as(value, 0, Shape::b8)});
    }
    case f32x4_pmin:
    case f64x2_pmin:
      return choose(0, 1);
    case f32x4_pmax:
    case f64x2_pmax:
      return choose(1, 1);
    case f32x4_relaxed_min:
    case f64x2_relaxed_min:
      return choose(1, 0);
    case f32x4_relaxed_max:
    case f64x2_relaxed_max:
      return choose(0, 0);
    case f32x4_relaxed_madd:
    case f64x2_relaxed_madd:
      return accumulate(Inst::kIdFmla_v, name.shape, {lanes(2), lanes(0), lanes(1)});
    case f32x4_relaxed_nmadd:
    case f64x2_relaxed_nmadd: {
      // fmls and fneg would change the sign of a NaN too.
      const VectorBits minus_one =
          name.shape == Shape::s4 ? std::bit_cast<VectorBits>(std::array{-1.F, -1.F, -1.F, -1.F})
                                  : std::bit_cast<VectorBits>(std::array{-1., -1.});
      const Argument negated =
          plain(Inst::kIdFmul_v, name.shape,
                {lanes(0), viewed(literal(Type::v128, minus_one), name.shape)});
      return accumulate(Inst::kIdFmla_v, name.shape, {lanes(2), negated, lanes(1)});
    }
    default:
      return std::nullopt;
  }
}

// Each product fits in 16 bits, and their sum saturates.
Argument Selector::dot_signed_by_unsigned(Value value) {
  const auto products = [&](Mnemonic with_sign, Mnemonic without_sign, Shape half) {
    return plain(Inst::kIdMul_v, Shape::h8,
                 {plain(with_sign, Shape::h8, {input_as(value, 0, half)}),
                  plain(without_sign, Shape::h8, {input_as(value, 1, half)})});
  };
  const Argument low = products(Inst::kIdSxtl_v, Inst::kIdUxtl_v, Shape::b8);
  const Argument high = products(Inst::kIdSxtl2_v, Inst::kIdUxtl2_v, Shape::b16);
  return plain(Inst::kIdSqadd_v, Shape::h8,
               {plain(Inst::kIdUzp1_v, Shape::h8, {low, high}),
                plain(Inst::kIdUzp2_v, Shape::h8, {low, high})});
}

Argument Selector::select_integer_sequence(Value value) {
  const auto both = [&](Mnemonic mnemonic, Shape to, Shape from) {
    return plain(mnemonic, to, {input_as(value, 0, from), input_as(value, 1, from)});
  };
  const auto low_products = [&] { return both(Inst::kIdSmull_v, Shape::s4, Shape::h4); };
  const auto high_products = [&] { return both(Inst::kIdSmull2_v, Shape::s4, Shape::h8); };

  const rt::Opcode opcode = node(value).opcode;
  switch (opcode) {
    case v128_bitselect:
    case i8x16_relaxed_laneselect:
    case i16x8_relaxed_laneselect:
    case i32x4_relaxed_laneselect:
    case i64x2_relaxed_laneselect:
      return accumulate(Inst::kIdBsl_v, Shape::b16,
                        {in_register(input(value, 2)), in_register(input(value, 0)),
                         in_register(input(value, 1))});
    case i32x4_dot_i16x8_s:
      return plain(Inst::kIdAddp_v, Shape::s4, {low_products(), high_products()});
    case i16x8_relaxed_q15mulr_s: {
      const Argument fraction_bits = immediate(lane_bits(Shape::h8) - 1);
      const Argument low = plain(Inst::kIdRshrn_v, Shape::h4, {low_products(), fraction_bits});
      return accumulate(Inst::kIdRshrn2_v, Shape::h8, {low, high_products(), fraction_bits});
    }
    case i16x8_relaxed_dot_i8x16_i7x16_s:
      return dot_signed_by_unsigned(value);
    case i32x4_relaxed_dot_i8x16_i7x16_add_s:
      return accumulate(Inst::kIdSadalp_v, Shape::s4,
                        {in_register(input(value, 2)), dot_signed_by_unsigned(value)});
    case i64x2_mul: {
      // From halves of 32 bits: the two cross products move up, and that of the low ones is added.
      const Argument left = input_as(value, 0, Shape::d2);
      const Argument right = input_as(value, 1, Shape::d2);
      const Argument exchanged = plain(Inst::kIdRev64_v, Shape::s4, {viewed(right, Shape::s4)});
      const Argument cross = plain(Inst::kIdMul_v, Shape::s4, {viewed(left, Shape::s4), exchanged});
      const Argument sum = plain(Inst::kIdUaddlp_v, Shape::d2, {cross});
      return accumulate(
          Inst::kIdUmlal_v, Shape::d2,
          {plain(Inst::kIdShl_v, Shape::d2, {sum, immediate(lane_bits(Shape::s4))}),
           plain(Inst::kIdXtn_v, Shape::s2, {left}), plain(Inst::kIdXtn_v, Shape::s2, {right})});
    }
    default:
      throw std::logic_error("no AArch64 instructions for " + std::string{rt::info(opcode).name});
  }
}

}  // namespace backstop::jit::arm64
