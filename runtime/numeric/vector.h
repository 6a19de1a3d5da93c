// What each vector instruction computes, in the form that numeric.h describes. A lane index or
// the selectors of a shuffle come as the last argument.
//
// The specification leaves a choice for each relaxed instruction. These are the choices of the
// x86-64 instructions that the JIT emits, so that a program sees no change when it changes tier.

#pragma once

#include "runtime/numeric/lanes.h"
#include "runtime/numeric/numeric.h"

namespace backstop::rt {

#define BACKSTOP_LANEWISE(opcode, shape, ...) \
  BACKSTOP_SEMANTICS(opcode, shape<arithmetic::__VA_ARGS__>)

// clang-format off
#define BACKSTOP_ORDER_FAMILY(shape, suffix, T)                                                   \
  BACKSTOP_LANEWISE(shape##_lt##suffix, compare, less<T>)                                         \
  BACKSTOP_LANEWISE(shape##_gt##suffix, compare, greater<T>)                                      \
  BACKSTOP_LANEWISE(shape##_le##suffix, compare, less_or_equal<T>)                                \
  BACKSTOP_LANEWISE(shape##_ge##suffix, compare, greater_or_equal<T>)

#define BACKSTOP_COMMON_FAMILY(shape, T)                                                          \
  BACKSTOP_SEMANTICS(shape##_splat, splat<T>)                                                     \
  BACKSTOP_SEMANTICS(shape##_replace_lane, replace_lane<T>)                                       \
  BACKSTOP_LANEWISE(shape##_eq, compare, equal<T>)                                                \
  BACKSTOP_LANEWISE(shape##_ne, compare, not_equal<T>)                                            \
  BACKSTOP_LANEWISE(shape##_neg, unary, negate<T>)                                                \
  BACKSTOP_LANEWISE(shape##_add, binary, add<T>)                                                  \
  BACKSTOP_LANEWISE(shape##_sub, binary, subtract<T>)

#define BACKSTOP_INTEGER_FAMILY(shape, bits)                                                      \
  BACKSTOP_COMMON_FAMILY(shape, uint##bits##_t)                                                   \
  BACKSTOP_ORDER_FAMILY(shape, _s, int##bits##_t)                                                 \
  BACKSTOP_LANEWISE(shape##_abs, unary, absolute<int##bits##_t>)                                  \
  BACKSTOP_SEMANTICS(shape##_shl, shift_lanes_left<uint##bits##_t>)                               \
  BACKSTOP_SEMANTICS(shape##_shr_s, shift_lanes_right<int##bits##_t>)                             \
  BACKSTOP_SEMANTICS(shape##_shr_u, shift_lanes_right<uint##bits##_t>)                            \
  BACKSTOP_LANEWISE(shape##_relaxed_laneselect, ternary, bitwise_select<uint32_t>)                \
  BACKSTOP_SEMANTICS(shape##_all_true, all_true<uint##bits##_t>)                                  \
  BACKSTOP_SEMANTICS(shape##_bitmask, bitmask<int##bits##_t>)                                     \
  BACKSTOP_SEMANTICS(v128_load##bits##_splat, splat<uint##bits##_t>)                              \
  BACKSTOP_SEMANTICS(v128_load##bits##_lane, replace_lane<uint##bits##_t>)                        \
  BACKSTOP_SEMANTICS(v128_store##bits##_lane, extract_lane<uint##bits##_t>)

// Between a shape and the one whose lanes are twice as wide.
#define BACKSTOP_WIDENING_FAMILY(wide, narrow, load, sign, Wide, Narrow)                          \
  BACKSTOP_LANEWISE(narrow##_min_##sign, binary, lesser<Narrow>)                                  \
  BACKSTOP_LANEWISE(narrow##_max_##sign, binary, larger<Narrow>)                                  \
  BACKSTOP_SEMANTICS(v128_##load##_##sign, extend_loaded<Wide, Narrow>)                           \
  BACKSTOP_HALF_FAMILY(wide, low, narrow##_##sign, Wide, Narrow)                                  \
  BACKSTOP_HALF_FAMILY(wide, high, narrow##_##sign, Wide, Narrow)

#define BACKSTOP_HALF_FAMILY(wide, half, source, Wide, Narrow)                                    \
  BACKSTOP_SEMANTICS(wide##_extend_##half##_##source,                                             \
                     extend<Wide, Narrow, arithmetic::Half::half>)                                \
  BACKSTOP_SEMANTICS(wide##_extmul_##half##_##source,                                             \
                     extend_multiply<Wide, Narrow, arithmetic::Half::half>)

// Only for lanes of 8 and 16 bits.
#define BACKSTOP_SMALL_LANE_FAMILY(wide, shape, sign, Wide, T)                                    \
  BACKSTOP_SEMANTICS(shape##_extract_lane_##sign, extract_lane<T>)                                \
  BACKSTOP_LANEWISE(shape##_add_sat_##sign, binary, add_saturating<T>)                            \
  BACKSTOP_LANEWISE(shape##_sub_sat_##sign, binary, subtract_saturating<T>)                       \
  BACKSTOP_SEMANTICS(shape##_narrow_##wide##_##sign, narrow<T, std::make_signed_t<Wide>>)         \
  BACKSTOP_SEMANTICS(wide##_extadd_pairwise_##shape##_##sign, add_pairs<Wide, T>)

#define BACKSTOP_FLOAT_FAMILY(shape, T)                                                           \
  BACKSTOP_COMMON_FAMILY(shape, T)                                                                \
  BACKSTOP_ORDER_FAMILY(shape, , T)                                                               \
  BACKSTOP_SEMANTICS(shape##_extract_lane, extract_lane<T>)                                       \
  BACKSTOP_LANEWISE(shape##_abs, unary, absolute<T>)                                              \
  BACKSTOP_LANEWISE(shape##_ceil, unary, round_up<T>)                                             \
  BACKSTOP_LANEWISE(shape##_floor, unary, round_down<T>)                                          \
  BACKSTOP_LANEWISE(shape##_trunc, unary, round_toward_zero<T>)                                   \
  BACKSTOP_LANEWISE(shape##_nearest, unary, round_to_nearest<T>)                                  \
  BACKSTOP_LANEWISE(shape##_sqrt, unary, square_root<T>)                                          \
  BACKSTOP_LANEWISE(shape##_mul, binary, multiply<T>)                                             \
  BACKSTOP_LANEWISE(shape##_div, binary, divide<T>)                                               \
  BACKSTOP_LANEWISE(shape##_min, binary, minimum<T>)                                              \
  BACKSTOP_LANEWISE(shape##_max, binary, maximum<T>)                                              \
  BACKSTOP_LANEWISE(shape##_pmin, binary, lesser<T>)                                              \
  BACKSTOP_LANEWISE(shape##_pmax, binary, larger<T>)                                              \
  BACKSTOP_LANEWISE(shape##_relaxed_min, binary, swapped<arithmetic::lesser<T>>)                  \
  BACKSTOP_LANEWISE(shape##_relaxed_max, binary, swapped<arithmetic::larger<T>>)                  \
  BACKSTOP_LANEWISE(shape##_relaxed_madd, ternary, multiply_add<T>)                               \
  BACKSTOP_LANEWISE(shape##_relaxed_nmadd, ternary, negated_multiply_add<T>)

#define BACKSTOP_CONVERSION_FAMILY(sign, T)                                                       \
  BACKSTOP_LANEWISE(f32x4_convert_i32x4_##sign, unary, convert<float, T>)                         \
  BACKSTOP_LANEWISE(f64x2_convert_low_i32x4_##sign, unary, convert<double, T>)                    \
  BACKSTOP_LANEWISE(i32x4_trunc_sat_f32x4_##sign, unary, truncate_saturating<T, float>)           \
  BACKSTOP_LANEWISE(i32x4_relaxed_trunc_f32x4_##sign, unary, truncate_saturating<T, float>)       \
  BACKSTOP_LANEWISE(i32x4_trunc_sat_f64x2_##sign##_zero, unary, truncate_saturating<T, double>)   \
  BACKSTOP_LANEWISE(i32x4_relaxed_trunc_f64x2_##sign##_zero, unary, truncate_saturating<T, double>)
// clang-format on

BACKSTOP_INTEGER_FAMILY(i8x16, 8)
BACKSTOP_INTEGER_FAMILY(i16x8, 16)
BACKSTOP_INTEGER_FAMILY(i32x4, 32)
BACKSTOP_INTEGER_FAMILY(i64x2, 64)
BACKSTOP_ORDER_FAMILY(i8x16, _u, uint8_t)
BACKSTOP_ORDER_FAMILY(i16x8, _u, uint16_t)
BACKSTOP_ORDER_FAMILY(i32x4, _u, uint32_t)
BACKSTOP_WIDENING_FAMILY(i16x8, i8x16, load8x8, s, int16_t, int8_t)
BACKSTOP_WIDENING_FAMILY(i16x8, i8x16, load8x8, u, uint16_t, uint8_t)
BACKSTOP_WIDENING_FAMILY(i32x4, i16x8, load16x4, s, int32_t, int16_t)
BACKSTOP_WIDENING_FAMILY(i32x4, i16x8, load16x4, u, uint32_t, uint16_t)
BACKSTOP_WIDENING_FAMILY(i64x2, i32x4, load32x2, s, int64_t, int32_t)
BACKSTOP_WIDENING_FAMILY(i64x2, i32x4, load32x2, u, uint64_t, uint32_t)
BACKSTOP_SMALL_LANE_FAMILY(i16x8, i8x16, s, int16_t, int8_t)
BACKSTOP_SMALL_LANE_FAMILY(i16x8, i8x16, u, uint16_t, uint8_t)
BACKSTOP_SMALL_LANE_FAMILY(i32x4, i16x8, s, int32_t, int16_t)
BACKSTOP_SMALL_LANE_FAMILY(i32x4, i16x8, u, uint32_t, uint16_t)
BACKSTOP_FLOAT_FAMILY(f32x4, float)
BACKSTOP_FLOAT_FAMILY(f64x2, double)
BACKSTOP_CONVERSION_FAMILY(s, int32_t)
BACKSTOP_CONVERSION_FAMILY(u, uint32_t)

BACKSTOP_SEMANTICS(v128_load, convert<Vector, Vector>)
BACKSTOP_SEMANTICS(v128_store, convert<Vector, Vector>)
BACKSTOP_SEMANTICS(v128_load32_zero, zero_fill<uint32_t>)
BACKSTOP_SEMANTICS(v128_load64_zero, zero_fill<uint64_t>)
BACKSTOP_SEMANTICS(v128_any_true, any_true)
BACKSTOP_LANEWISE(v128_not, unary, bitwise_not<uint32_t>)
BACKSTOP_LANEWISE(v128_and, binary, bitwise_and<uint32_t>)
BACKSTOP_LANEWISE(v128_andnot, binary, bitwise_and_not<uint32_t>)
BACKSTOP_LANEWISE(v128_or, binary, bitwise_or<uint32_t>)
BACKSTOP_LANEWISE(v128_xor, binary, bitwise_xor<uint32_t>)
BACKSTOP_LANEWISE(v128_bitselect, ternary, bitwise_select<uint32_t>)

BACKSTOP_SEMANTICS(i8x16_shuffle, shuffle<uint8_t>)
BACKSTOP_SEMANTICS(i8x16_swizzle, swizzle)
BACKSTOP_SEMANTICS(i8x16_relaxed_swizzle, swizzle)
BACKSTOP_LANEWISE(i8x16_popcnt, unary, count_ones<uint8_t>)
BACKSTOP_LANEWISE(i8x16_avgr_u, binary, average<uint8_t>)

BACKSTOP_LANEWISE(i16x8_mul, binary, multiply<uint16_t>)
BACKSTOP_LANEWISE(i16x8_avgr_u, binary, average<uint16_t>)
BACKSTOP_LANEWISE(i16x8_q15mulr_sat_s, binary, multiply_q15_saturating)
BACKSTOP_LANEWISE(i16x8_relaxed_q15mulr_s, binary, multiply_q15_wrapping)
BACKSTOP_SEMANTICS(i16x8_relaxed_dot_i8x16_i7x16_s, dot_signed_by_unsigned)

BACKSTOP_SEMANTICS(i32x4_extract_lane, extract_lane<uint32_t>)
BACKSTOP_LANEWISE(i32x4_mul, binary, multiply<uint32_t>)
BACKSTOP_SEMANTICS(i32x4_dot_i16x8_s, dot)
BACKSTOP_SEMANTICS(i32x4_relaxed_dot_i8x16_i7x16_add_s, dot_signed_by_unsigned_add)

BACKSTOP_SEMANTICS(i64x2_extract_lane, extract_lane<uint64_t>)
BACKSTOP_LANEWISE(i64x2_mul, binary, multiply<uint64_t>)

BACKSTOP_LANEWISE(f32x4_demote_f64x2_zero, unary, convert<float, double>)
BACKSTOP_LANEWISE(f64x2_promote_low_f32x4, unary, convert<double, float>)

#undef BACKSTOP_CONVERSION_FAMILY
#undef BACKSTOP_FLOAT_FAMILY
#undef BACKSTOP_SMALL_LANE_FAMILY
#undef BACKSTOP_HALF_FAMILY
#undef BACKSTOP_WIDENING_FAMILY
#undef BACKSTOP_INTEGER_FAMILY
#undef BACKSTOP_COMMON_FAMILY
#undef BACKSTOP_ORDER_FAMILY
#undef BACKSTOP_LANEWISE

}  // namespace backstop::rt
