// The families of vector instructions whose members differ only in their mnemonics.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "jit/x64/select/selector.h"

namespace backstop::jit::x64::vector_tables {

using enum rt::Opcode;

template <typename Row, size_t count>
const Row* find(const std::array<Row, count>& table, rt::Opcode opcode) {
  const auto row = std::ranges::find(table, opcode, &Row::opcode);
  return row != table.end() ? &*row : nullptr;
}

enum OperandOrder : uint8_t { in_order, exchanged };

// One instruction.
struct Direct {
  rt::Opcode opcode;
  Mnemonic mnemonic;
  OperandOrder order = in_order;
  std::optional<uint8_t> mode = std::nullopt;
};

inline constexpr auto direct = std::to_array<Direct>({
    {i8x16_add, Inst::kIdVpaddb},
    {i8x16_sub, Inst::kIdVpsubb},
    {i8x16_eq, Inst::kIdVpcmpeqb},
    {i8x16_gt_s, Inst::kIdVpcmpgtb},
    {i8x16_lt_s, Inst::kIdVpcmpgtb, exchanged},
    {i8x16_abs, Inst::kIdVpabsb},
    {i8x16_min_s, Inst::kIdVpminsb},
    {i8x16_min_u, Inst::kIdVpminub},
    {i8x16_max_s, Inst::kIdVpmaxsb},
    {i8x16_max_u, Inst::kIdVpmaxub},
    {i8x16_add_sat_s, Inst::kIdVpaddsb},
    {i8x16_add_sat_u, Inst::kIdVpaddusb},
    {i8x16_sub_sat_s, Inst::kIdVpsubsb},
    {i8x16_sub_sat_u, Inst::kIdVpsubusb},
    {i8x16_avgr_u, Inst::kIdVpavgb},
    {i16x8_add, Inst::kIdVpaddw},
    {i16x8_sub, Inst::kIdVpsubw},
    {i16x8_eq, Inst::kIdVpcmpeqw},
    {i16x8_gt_s, Inst::kIdVpcmpgtw},
    {i16x8_lt_s, Inst::kIdVpcmpgtw, exchanged},
    {i16x8_abs, Inst::kIdVpabsw},
    {i16x8_min_s, Inst::kIdVpminsw},
    {i16x8_min_u, Inst::kIdVpminuw},
    {i16x8_max_s, Inst::kIdVpmaxsw},
    {i16x8_max_u, Inst::kIdVpmaxuw},
    {i16x8_add_sat_s, Inst::kIdVpaddsw},
    {i16x8_add_sat_u, Inst::kIdVpaddusw},
    {i16x8_sub_sat_s, Inst::kIdVpsubsw},
    {i16x8_sub_sat_u, Inst::kIdVpsubusw},
    {i16x8_avgr_u, Inst::kIdVpavgw},
    {i32x4_add, Inst::kIdVpaddd},
    {i32x4_sub, Inst::kIdVpsubd},
    {i32x4_eq, Inst::kIdVpcmpeqd},
    {i32x4_gt_s, Inst::kIdVpcmpgtd},
    {i32x4_lt_s, Inst::kIdVpcmpgtd, exchanged},
    {i32x4_abs, Inst::kIdVpabsd},
    {i32x4_min_s, Inst::kIdVpminsd},
    {i32x4_min_u, Inst::kIdVpminud},
    {i32x4_max_s, Inst::kIdVpmaxsd},
    {i32x4_max_u, Inst::kIdVpmaxud},
    {i64x2_add, Inst::kIdVpaddq},
    {i64x2_sub, Inst::kIdVpsubq},
    {i64x2_eq, Inst::kIdVpcmpeqq},
    {i64x2_gt_s, Inst::kIdVpcmpgtq},
    {i64x2_lt_s, Inst::kIdVpcmpgtq, exchanged},
    {i16x8_mul, Inst::kIdVpmullw},
    {i32x4_mul, Inst::kIdVpmulld},
    {i32x4_dot_i16x8_s, Inst::kIdVpmaddwd},
    {i16x8_relaxed_q15mulr_s, Inst::kIdVpmulhrsw},
    {i8x16_narrow_i16x8_s, Inst::kIdVpacksswb},
    {i8x16_narrow_i16x8_u, Inst::kIdVpackuswb},
    {i16x8_narrow_i32x4_s, Inst::kIdVpackssdw},
    {i16x8_narrow_i32x4_u, Inst::kIdVpackusdw},
    {v128_and, Inst::kIdVpand},
    {v128_or, Inst::kIdVpor},
    {v128_xor, Inst::kIdVpxor},
    {f32x4_convert_i32x4_s, Inst::kIdVcvtdq2ps},
    {f32x4_demote_f64x2_zero, Inst::kIdVcvtpd2ps},
    {v128_andnot, Inst::kIdVpandn, exchanged},
    {i16x8_relaxed_dot_i8x16_i7x16_s, Inst::kIdVpmaddubsw, exchanged},
    {f32x4_add, Inst::kIdVaddps},
    {f32x4_sub, Inst::kIdVsubps},
    {f32x4_mul, Inst::kIdVmulps},
    {f32x4_div, Inst::kIdVdivps},
    {f32x4_sqrt, Inst::kIdVsqrtps},
    {f32x4_relaxed_min, Inst::kIdVminps},
    {f32x4_pmin, Inst::kIdVminps, exchanged},
    {f32x4_relaxed_max, Inst::kIdVmaxps},
    {f32x4_pmax, Inst::kIdVmaxps, exchanged},
    {f32x4_ceil, Inst::kIdVroundps, in_order, up},
    {f32x4_floor, Inst::kIdVroundps, in_order, down},
    {f32x4_trunc, Inst::kIdVroundps, in_order, toward_zero},
    {f32x4_nearest, Inst::kIdVroundps, in_order, to_nearest},
    {f32x4_eq, Inst::kIdVcmpps, in_order, equal},
    {f32x4_ne, Inst::kIdVcmpps, in_order, not_equal},
    {f32x4_lt, Inst::kIdVcmpps, in_order, less},
    {f32x4_le, Inst::kIdVcmpps, in_order, less_or_equal},
    {f32x4_gt, Inst::kIdVcmpps, in_order, greater},
    {f32x4_ge, Inst::kIdVcmpps, in_order, greater_or_equal},
    {f64x2_add, Inst::kIdVaddpd},
    {f64x2_sub, Inst::kIdVsubpd},
    {f64x2_mul, Inst::kIdVmulpd},
    {f64x2_div, Inst::kIdVdivpd},
    {f64x2_sqrt, Inst::kIdVsqrtpd},
    {f64x2_relaxed_min, Inst::kIdVminpd},
    {f64x2_pmin, Inst::kIdVminpd, exchanged},
    {f64x2_relaxed_max, Inst::kIdVmaxpd},
    {f64x2_pmax, Inst::kIdVmaxpd, exchanged},
    {f64x2_ceil, Inst::kIdVroundpd, in_order, up},
    {f64x2_floor, Inst::kIdVroundpd, in_order, down},
    {f64x2_trunc, Inst::kIdVroundpd, in_order, toward_zero},
    {f64x2_nearest, Inst::kIdVroundpd, in_order, to_nearest},
    {f64x2_eq, Inst::kIdVcmppd, in_order, equal},
    {f64x2_ne, Inst::kIdVcmppd, in_order, not_equal},
    {f64x2_lt, Inst::kIdVcmppd, in_order, less},
    {f64x2_le, Inst::kIdVcmppd, in_order, less_or_equal},
    {f64x2_gt, Inst::kIdVcmppd, in_order, greater},
    {f64x2_ge, Inst::kIdVcmppd, in_order, greater_or_equal},
});

// left == extreme(left, right), or with no extreme left == right; perhaps negated.
struct Comparison {
  rt::Opcode opcode;
  Mnemonic extreme;
  Mnemonic equality;
  bool is_negated;
};

inline constexpr auto comparisons = std::to_array<Comparison>({
    {i8x16_ne, Inst::kIdNone, Inst::kIdVpcmpeqb, true},
    {i8x16_le_s, Inst::kIdVpminsb, Inst::kIdVpcmpeqb, false},
    {i8x16_ge_s, Inst::kIdVpmaxsb, Inst::kIdVpcmpeqb, false},
    {i8x16_le_u, Inst::kIdVpminub, Inst::kIdVpcmpeqb, false},
    {i8x16_ge_u, Inst::kIdVpmaxub, Inst::kIdVpcmpeqb, false},
    {i8x16_gt_u, Inst::kIdVpminub, Inst::kIdVpcmpeqb, true},
    {i8x16_lt_u, Inst::kIdVpmaxub, Inst::kIdVpcmpeqb, true},
    {i16x8_ne, Inst::kIdNone, Inst::kIdVpcmpeqw, true},
    {i16x8_le_s, Inst::kIdVpminsw, Inst::kIdVpcmpeqw, false},
    {i16x8_ge_s, Inst::kIdVpmaxsw, Inst::kIdVpcmpeqw, false},
    {i16x8_le_u, Inst::kIdVpminuw, Inst::kIdVpcmpeqw, false},
    {i16x8_ge_u, Inst::kIdVpmaxuw, Inst::kIdVpcmpeqw, false},
    {i16x8_gt_u, Inst::kIdVpminuw, Inst::kIdVpcmpeqw, true},
    {i16x8_lt_u, Inst::kIdVpmaxuw, Inst::kIdVpcmpeqw, true},
    {i32x4_ne, Inst::kIdNone, Inst::kIdVpcmpeqd, true},
    {i32x4_le_s, Inst::kIdVpminsd, Inst::kIdVpcmpeqd, false},
    {i32x4_ge_s, Inst::kIdVpmaxsd, Inst::kIdVpcmpeqd, false},
    {i32x4_le_u, Inst::kIdVpminud, Inst::kIdVpcmpeqd, false},
    {i32x4_ge_u, Inst::kIdVpmaxud, Inst::kIdVpcmpeqd, false},
    {i32x4_gt_u, Inst::kIdVpminud, Inst::kIdVpcmpeqd, true},
    {i32x4_lt_u, Inst::kIdVpmaxud, Inst::kIdVpcmpeqd, true},
    {i64x2_ne, Inst::kIdNone, Inst::kIdVpcmpeqq, true},
});

// The processor shifts no bytes, and no 64-bit lanes arithmetically.
struct Shift {
  rt::Opcode opcode;
  Mnemonic mnemonic;
  uint8_t lane_bits;
  bool restores_sign = false;
};

inline constexpr auto shifts = std::to_array<Shift>({
    {i8x16_shl, Inst::kIdVpsllw, 8},
    {i8x16_shr_u, Inst::kIdVpsrlw, 8},
    {i8x16_shr_s, Inst::kIdVpsrlw, 8, true},
    {i16x8_shl, Inst::kIdVpsllw, 16},
    {i16x8_shr_u, Inst::kIdVpsrlw, 16},
    {i16x8_shr_s, Inst::kIdVpsraw, 16},
    {i32x4_shl, Inst::kIdVpslld, 32},
    {i32x4_shr_u, Inst::kIdVpsrld, 32},
    {i32x4_shr_s, Inst::kIdVpsrad, 32},
    {i64x2_shl, Inst::kIdVpsllq, 64},
    {i64x2_shr_u, Inst::kIdVpsrlq, 64},
    {i64x2_shr_s, Inst::kIdVpsrlq, 64, true},
});

// Widens half the lanes of each operand, and multiplies if there are two.
struct Widening {
  rt::Opcode opcode;
  Mnemonic widen;
  bool is_high;
  Mnemonic multiply = Inst::kIdNone;
};

inline constexpr auto widenings = std::to_array<Widening>({
    {i16x8_extend_low_i8x16_s, Inst::kIdVpmovsxbw, false},
    {i16x8_extmul_low_i8x16_s, Inst::kIdVpmovsxbw, false, Inst::kIdVpmullw},
    {i16x8_extend_high_i8x16_s, Inst::kIdVpmovsxbw, true},
    {i16x8_extmul_high_i8x16_s, Inst::kIdVpmovsxbw, true, Inst::kIdVpmullw},
    {i16x8_extend_low_i8x16_u, Inst::kIdVpmovzxbw, false},
    {i16x8_extmul_low_i8x16_u, Inst::kIdVpmovzxbw, false, Inst::kIdVpmullw},
    {i16x8_extend_high_i8x16_u, Inst::kIdVpmovzxbw, true},
    {i16x8_extmul_high_i8x16_u, Inst::kIdVpmovzxbw, true, Inst::kIdVpmullw},
    {i32x4_extend_low_i16x8_s, Inst::kIdVpmovsxwd, false},
    {i32x4_extmul_low_i16x8_s, Inst::kIdVpmovsxwd, false, Inst::kIdVpmulld},
    {i32x4_extend_high_i16x8_s, Inst::kIdVpmovsxwd, true},
    {i32x4_extmul_high_i16x8_s, Inst::kIdVpmovsxwd, true, Inst::kIdVpmulld},
    {i32x4_extend_low_i16x8_u, Inst::kIdVpmovzxwd, false},
    {i32x4_extmul_low_i16x8_u, Inst::kIdVpmovzxwd, false, Inst::kIdVpmulld},
    {i32x4_extend_high_i16x8_u, Inst::kIdVpmovzxwd, true},
    {i32x4_extmul_high_i16x8_u, Inst::kIdVpmovzxwd, true, Inst::kIdVpmulld},
    {i64x2_extend_low_i32x4_s, Inst::kIdVpmovsxdq, false},
    {i64x2_extmul_low_i32x4_s, Inst::kIdVpmovsxdq, false, Inst::kIdVpmuldq},
    {i64x2_extend_high_i32x4_s, Inst::kIdVpmovsxdq, true},
    {i64x2_extmul_high_i32x4_s, Inst::kIdVpmovsxdq, true, Inst::kIdVpmuldq},
    {i64x2_extend_low_i32x4_u, Inst::kIdVpmovzxdq, false},
    {i64x2_extmul_low_i32x4_u, Inst::kIdVpmovzxdq, false, Inst::kIdVpmuludq},
    {i64x2_extend_high_i32x4_u, Inst::kIdVpmovzxdq, true},
    {i64x2_extmul_high_i32x4_u, Inst::kIdVpmovzxdq, true, Inst::kIdVpmuludq},
    {f64x2_promote_low_f32x4, Inst::kIdVcvtps2pd, false},
    {f64x2_convert_low_i32x4_s, Inst::kIdVcvtdq2pd, false},
});

}  // namespace backstop::jit::x64::vector_tables
