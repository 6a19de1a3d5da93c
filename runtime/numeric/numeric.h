// What each scalar numeric instruction computes, keyed by its opcode. vector.h adds the rest.
//
// `Semantics<opcode>::function` maps operands to the result. For a load it maps the stored value
// to the result, and for a store the operand to the stored value. An instruction that may trap
// also has `Semantics<opcode>::check`, which must find no fault before `function` is called.

#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>

#include "runtime/module/opcode.h"
#include "runtime/numeric/arithmetic.h"

namespace backstop::rt {

// The C++ type that holds a value of each representation.
template <Representation>
struct ValueTraits;
template <>
struct ValueTraits<Representation::i32> : std::type_identity<uint32_t> {};
template <>
struct ValueTraits<Representation::i64> : std::type_identity<uint64_t> {};
template <>
struct ValueTraits<Representation::f32> : std::type_identity<float> {};
template <>
struct ValueTraits<Representation::f64> : std::type_identity<double> {};

template <Opcode opcode, size_t index>
using OperandOf = typename ValueTraits<info(opcode).params[index]>::type;
template <Opcode opcode>
using ResultOf = typename ValueTraits<*info(opcode).result>::type;

template <Opcode opcode>
struct Semantics {};

// Takes apart the type of an operator. `Argument<0>` of a load's function is what it reads.
template <typename Function>
struct OperatorTraits;
template <typename R, typename... Arguments>
struct OperatorTraits<R (*)(Arguments...)> {
  using Result = R;
  template <size_t index>
  using Argument = std::tuple_element_t<index, std::tuple<Arguments...>>;
};

template <auto function, size_t index = 0>
using ArgumentOf = typename OperatorTraits<decltype(function)>::template Argument<index>;

// The fault that `opcode` raises on these operands.
template <Opcode opcode, typename... Operands>
NumericFault find_fault([[maybe_unused]] Operands... operands) {
  if constexpr (info(opcode).effects == Effects::may_trap) {
    return Semantics<opcode>::check(operands...);
  } else {
    return NumericFault::none;
  }
}

// The result of `opcode`, on operands in which `find_fault` finds none.
template <Opcode opcode, typename... Operands>
ResultOf<opcode> compute(Operands... operands) {
  return static_cast<ResultOf<opcode>>(Semantics<opcode>::function(operands...));
}

#define BACKSTOP_SEMANTICS(opcode, ...)                        \
  template <>                                                  \
  struct Semantics<Opcode::opcode> {                           \
    static constexpr auto function = &arithmetic::__VA_ARGS__; \
  };

#define BACKSTOP_PARTIAL(opcode, operation, guard, ...)                   \
  template <>                                                             \
  struct Semantics<Opcode::opcode> {                                      \
    static constexpr auto function = &arithmetic::operation<__VA_ARGS__>; \
    static constexpr auto check = &arithmetic::guard<__VA_ARGS__>;        \
  };

// clang-format off
#define BACKSTOP_INTEGER_FAMILY(type, Signed, Unsigned)                                 \
  BACKSTOP_SEMANTICS(type##_eqz, is_zero<Unsigned>)                                     \
  BACKSTOP_SEMANTICS(type##_eq, equal<Unsigned>)                                        \
  BACKSTOP_SEMANTICS(type##_ne, not_equal<Unsigned>)                                    \
  BACKSTOP_SEMANTICS(type##_clz, leading_zeros<Unsigned>)                               \
  BACKSTOP_SEMANTICS(type##_ctz, trailing_zeros<Unsigned>)                              \
  BACKSTOP_SEMANTICS(type##_popcnt, count_ones<Unsigned>)                               \
  BACKSTOP_SEMANTICS(type##_add, add<Unsigned>)                                         \
  BACKSTOP_SEMANTICS(type##_sub, subtract<Unsigned>)                                    \
  BACKSTOP_SEMANTICS(type##_mul, multiply<Unsigned>)                                    \
  BACKSTOP_SEMANTICS(type##_and, bitwise_and<Unsigned>)                                 \
  BACKSTOP_SEMANTICS(type##_or, bitwise_or<Unsigned>)                                   \
  BACKSTOP_SEMANTICS(type##_xor, bitwise_xor<Unsigned>)                                 \
  BACKSTOP_SEMANTICS(type##_shl, shift_left<Unsigned>)                                  \
  BACKSTOP_SEMANTICS(type##_rotl, rotate_left<Unsigned>)                                \
  BACKSTOP_SEMANTICS(type##_rotr, rotate_right<Unsigned>)                               \
  BACKSTOP_SEMANTICS(type##_extend8_s, convert<Signed, int8_t>)                         \
  BACKSTOP_SEMANTICS(type##_extend16_s, convert<Signed, int16_t>)                       \
  BACKSTOP_SEMANTICS(type##_load, convert<Unsigned, Unsigned>)                          \
  BACKSTOP_SEMANTICS(type##_store, convert<Unsigned, Unsigned>)                         \
  BACKSTOP_SEMANTICS(type##_store8, convert<uint8_t, Unsigned>)                         \
  BACKSTOP_SEMANTICS(type##_store16, convert<uint16_t, Unsigned>)                       \
  BACKSTOP_SIGNEDNESS_FAMILY(type, s, Signed, int8_t, int16_t)                          \
  BACKSTOP_SIGNEDNESS_FAMILY(type, u, Unsigned, uint8_t, uint16_t)

#define BACKSTOP_SIGNEDNESS_FAMILY(type, sign, T, T8, T16)                              \
  BACKSTOP_SEMANTICS(type##_lt_##sign, less<T>)                                         \
  BACKSTOP_SEMANTICS(type##_gt_##sign, greater<T>)                                      \
  BACKSTOP_SEMANTICS(type##_le_##sign, less_or_equal<T>)                                \
  BACKSTOP_SEMANTICS(type##_ge_##sign, greater_or_equal<T>)                             \
  BACKSTOP_SEMANTICS(type##_shr_##sign, shift_right<T>)                                 \
  BACKSTOP_SEMANTICS(type##_load8_##sign, convert<T, T8>)                               \
  BACKSTOP_SEMANTICS(type##_load16_##sign, convert<T, T16>)                             \
  BACKSTOP_SEMANTICS(type##_trunc_sat_f32_##sign, truncate_saturating<T, float>)        \
  BACKSTOP_SEMANTICS(type##_trunc_sat_f64_##sign, truncate_saturating<T, double>)       \
  BACKSTOP_SEMANTICS(f32_convert_##type##_##sign, convert<float, T>)                    \
  BACKSTOP_SEMANTICS(f64_convert_##type##_##sign, convert<double, T>)                   \
  BACKSTOP_PARTIAL(type##_trunc_f32_##sign, convert, check_truncate, T, float)          \
  BACKSTOP_PARTIAL(type##_trunc_f64_##sign, convert, check_truncate, T, double)         \
  BACKSTOP_PARTIAL(type##_div_##sign, divide, check_divide, T)                          \
  BACKSTOP_PARTIAL(type##_rem_##sign, remainder, check_remainder, T)

#define BACKSTOP_FLOAT_FAMILY(type, T)                                                  \
  BACKSTOP_SEMANTICS(type##_eq, equal<T>)                                               \
  BACKSTOP_SEMANTICS(type##_ne, not_equal<T>)                                           \
  BACKSTOP_SEMANTICS(type##_lt, less<T>)                                                \
  BACKSTOP_SEMANTICS(type##_gt, greater<T>)                                             \
  BACKSTOP_SEMANTICS(type##_le, less_or_equal<T>)                                       \
  BACKSTOP_SEMANTICS(type##_ge, greater_or_equal<T>)                                    \
  BACKSTOP_SEMANTICS(type##_abs, absolute<T>)                                           \
  BACKSTOP_SEMANTICS(type##_neg, negate<T>)                                             \
  BACKSTOP_SEMANTICS(type##_ceil, round_up<T>)                                          \
  BACKSTOP_SEMANTICS(type##_floor, round_down<T>)                                       \
  BACKSTOP_SEMANTICS(type##_trunc, round_toward_zero<T>)                                \
  BACKSTOP_SEMANTICS(type##_nearest, round_to_nearest<T>)                               \
  BACKSTOP_SEMANTICS(type##_sqrt, square_root<T>)                                       \
  BACKSTOP_SEMANTICS(type##_add, add<T>)                                                \
  BACKSTOP_SEMANTICS(type##_sub, subtract<T>)                                           \
  BACKSTOP_SEMANTICS(type##_mul, multiply<T>)                                           \
  BACKSTOP_SEMANTICS(type##_div, divide<T>)                                             \
  BACKSTOP_SEMANTICS(type##_min, minimum<T>)                                            \
  BACKSTOP_SEMANTICS(type##_max, maximum<T>)                                            \
  BACKSTOP_SEMANTICS(type##_copysign, copy_sign<T>)                                     \
  BACKSTOP_SEMANTICS(type##_load, convert<T, T>)                                        \
  BACKSTOP_SEMANTICS(type##_store, convert<T, T>)
// clang-format on

BACKSTOP_INTEGER_FAMILY(i32, int32_t, uint32_t)
BACKSTOP_INTEGER_FAMILY(i64, int64_t, uint64_t)
BACKSTOP_FLOAT_FAMILY(f32, float)
BACKSTOP_FLOAT_FAMILY(f64, double)

BACKSTOP_SEMANTICS(i32_wrap_i64, convert<uint32_t, uint64_t>)
BACKSTOP_SEMANTICS(i64_extend_i32_s, convert<int64_t, int32_t>)
BACKSTOP_SEMANTICS(i64_extend_i32_u, convert<uint64_t, uint32_t>)
BACKSTOP_SEMANTICS(i64_extend32_s, convert<int64_t, int32_t>)
BACKSTOP_SEMANTICS(i64_load32_s, convert<int64_t, int32_t>)
BACKSTOP_SEMANTICS(i64_load32_u, convert<uint64_t, uint32_t>)
BACKSTOP_SEMANTICS(i64_store32, convert<uint32_t, uint64_t>)
BACKSTOP_SEMANTICS(f32_demote_f64, convert<float, double>)
BACKSTOP_SEMANTICS(f64_promote_f32, convert<double, float>)
BACKSTOP_SEMANTICS(i32_reinterpret_f32, reinterpret<uint32_t, float>)
BACKSTOP_SEMANTICS(i64_reinterpret_f64, reinterpret<uint64_t, double>)
BACKSTOP_SEMANTICS(f32_reinterpret_i32, reinterpret<float, uint32_t>)
BACKSTOP_SEMANTICS(f64_reinterpret_i64, reinterpret<double, uint64_t>)

#undef BACKSTOP_FLOAT_FAMILY
#undef BACKSTOP_SIGNEDNESS_FAMILY
#undef BACKSTOP_INTEGER_FAMILY
#undef BACKSTOP_PARTIAL

}  // namespace backstop::rt
