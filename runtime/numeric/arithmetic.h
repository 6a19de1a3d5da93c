// The specification's numeric operators, each written once for every type it applies to. Scalar
// instructions (numeric.h) and the lanes of vector instructions (vector.h) both use them.
//
// The signedness of an integer operator is that of its type. Operators that wrap take unsigned
// types. A partial operator has a `check_` function, and is defined only where that finds no fault.

#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace backstop::rt {

enum class NumericFault : uint8_t { none, divide_by_zero, overflow, invalid_conversion };

namespace arithmetic {

template <typename T>
inline constexpr unsigned bit_count = sizeof(T) * 8;

// Narrow unsigned types would otherwise be promoted to int, whose overflow is undefined.
template <typename T>
using Promoted = decltype(T{} + 0U);

template <typename T>
T add(T a, T b) {
  return static_cast<T>(a + b);
}

template <typename T>
T subtract(T a, T b) {
  return static_cast<T>(a - b);
}

template <typename T>
T multiply(T a, T b) {
  return static_cast<T>(Promoted<T>{a} * b);
}

template <typename T>
T negate(T a) {
  return static_cast<T>(-a);
}

template <std::integral T>
NumericFault check_remainder(T /*a*/, T b) {
  return b == 0 ? NumericFault::divide_by_zero : NumericFault::none;
}

template <std::integral T>
NumericFault check_divide(T a, T b) {
  if (std::is_signed_v<T> && b == static_cast<T>(-1) && a == std::numeric_limits<T>::min()) {
    return NumericFault::overflow;
  }
  return check_remainder(a, b);
}

template <typename T>
T divide(T a, T b) {
  return a / b;
}

template <std::integral T>
T remainder(T a, T b) {
  // The least integer modulo -1 is undefined in C++, and faults on x86.
  return std::is_signed_v<T> && b == static_cast<T>(-1) ? 0 : a % b;
}

template <std::integral T>
T bitwise_not(T a) {
  return ~a;
}

template <std::integral T>
T bitwise_and(T a, T b) {
  return a & b;
}

template <std::integral T>
T bitwise_and_not(T a, T b) {
  return a & ~b;
}

template <std::integral T>
T bitwise_or(T a, T b) {
  return a | b;
}

template <std::integral T>
T bitwise_xor(T a, T b) {
  return a ^ b;
}

template <std::integral T>
T bitwise_select(T a, T b, T mask) {
  return (a & mask) | (b & ~mask);
}

template <std::integral T>
constexpr unsigned shift_amount(T count) {
  return static_cast<unsigned>(count) & (bit_count<T> - 1);
}

template <std::unsigned_integral T>
T shift_left(T a, T count) {
  return static_cast<T>(a << shift_amount(count));
}

template <std::integral T>
T shift_right(T a, T count) {
  return static_cast<T>(a >> shift_amount(count));
}

template <std::unsigned_integral T>
T rotate_left(T a, T count) {
  return std::rotl(a, static_cast<int>(shift_amount(count)));
}

template <std::unsigned_integral T>
T rotate_right(T a, T count) {
  return std::rotr(a, static_cast<int>(shift_amount(count)));
}

template <std::unsigned_integral T>
T leading_zeros(T a) {
  return static_cast<T>(std::countl_zero(a));
}

template <std::unsigned_integral T>
T trailing_zeros(T a) {
  return static_cast<T>(std::countr_zero(a));
}

template <std::unsigned_integral T>
T count_ones(T a) {
  return static_cast<T>(std::popcount(a));
}

template <typename T>
bool is_zero(T a) {
  return a == 0;
}

template <typename T>
bool equal(T a, T b) {
  return a == b;
}

template <typename T>
bool not_equal(T a, T b) {
  return a != b;
}

template <typename T>
bool less(T a, T b) {
  return a < b;
}

template <typename T>
bool greater(T a, T b) {
  return a > b;
}

template <typename T>
bool less_or_equal(T a, T b) {
  return a <= b;
}

template <typename T>
bool greater_or_equal(T a, T b) {
  return a >= b;
}

template <typename T>
T absolute(T a) {
  if constexpr (std::floating_point<T>) {
    return std::fabs(a);
  } else {
    return a < 0 ? static_cast<T>(negate(static_cast<std::make_unsigned_t<T>>(a))) : a;
  }
}

// These give `a` unless `b` compares beyond it, so for floats they ignore NaNs and the sign of 0.
template <typename T>
T lesser(T a, T b) {
  return b < a ? b : a;
}

template <typename T>
T larger(T a, T b) {
  return a < b ? b : a;
}

template <std::floating_point T>
T minimum(T a, T b) {
  if (std::isunordered(a, b)) {
    return a + b;
  }
  return a == b && std::signbit(b) ? b : lesser(a, b);
}

template <std::floating_point T>
T maximum(T a, T b) {
  if (std::isunordered(a, b)) {
    return a + b;
  }
  return a == b && std::signbit(a) ? b : larger(a, b);
}

template <std::floating_point T>
T copy_sign(T a, T b) {
  return std::copysign(a, b);
}

template <std::floating_point T>
T square_root(T a) {
  return std::sqrt(a);
}

// The C library's roundings may hand back a signalling NaN as it is. Addition makes it quiet.
template <std::floating_point T>
T quiet(T a) {
  return std::isnan(a) ? a + a : a;
}

template <std::floating_point T>
T round_up(T a) {
  return std::ceil(quiet(a));
}

template <std::floating_point T>
T round_down(T a) {
  return std::floor(quiet(a));
}

template <std::floating_point T>
T round_toward_zero(T a) {
  return std::trunc(quiet(a));
}

template <std::floating_point T>
T round_to_nearest(T a) {
  return std::nearbyint(quiet(a));
}

template <typename To, typename From>
To convert(From a) {
  return static_cast<To>(a);
}

template <typename To, typename From>
To reinterpret(From a) {
  return std::bit_cast<To>(a);
}

// Whether `a` is a number whose integer part `To` can hold.
template <std::integral To, std::floating_point From>
bool truncates_into(From a) {
  // Both bounds are zero or a power of two, and so exact. Subtracting 1 from `least` might not be.
  constexpr auto least = static_cast<From>(std::numeric_limits<To>::min());
  constexpr To half_limit = To{1} << (std::numeric_limits<To>::digits - 1);
  return a - least > -1 && a < static_cast<From>(half_limit) * 2;
}

template <std::integral To, std::floating_point From>
NumericFault check_truncate(From a) {
  if (truncates_into<To>(a)) {
    return NumericFault::none;
  }
  return std::isnan(a) ? NumericFault::invalid_conversion : NumericFault::overflow;
}

template <std::integral To, std::floating_point From>
To truncate_saturating(From a) {
  if (truncates_into<To>(a)) {
    return static_cast<To>(a);
  }
  if (std::isnan(a)) {
    return 0;
  }
  return a < 0 ? std::numeric_limits<To>::min() : std::numeric_limits<To>::max();
}

}  // namespace arithmetic
}  // namespace backstop::rt
