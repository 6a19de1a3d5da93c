// The shapes of vector instructions: how each applies an operator of arithmetic.h to lanes. The
// lane type is that of the operator's arguments. Also the operators that only vectors have.

#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "runtime/numeric/numeric.h"

namespace backstop::rt {

static_assert(std::endian::native == std::endian::little,
              "Lanes and linear memory are read in the host's byte order");

struct Vector {
  std::array<uint8_t, 16> bytes;
};

template <>
struct ValueTraits<Representation::v128> : std::type_identity<Vector> {};

namespace arithmetic {

template <typename Lane>
inline constexpr size_t lane_count = sizeof(Vector) / sizeof(Lane);

template <typename Lane>
using Lanes = std::array<Lane, lane_count<Lane>>;

template <typename Lane>
Lanes<Lane> split(Vector vector) {
  return std::bit_cast<Lanes<Lane>>(vector);
}

// The compiler's own vectors, for the shapes that it does not find in a loop over lanes. It would
// write those to memory in parts and read them back whole, which stalls the processor.
template <typename Lane, size_t size = sizeof(Vector)>
struct NativeVector {
  using Type [[gnu::vector_size(size)]] = Lane;
};

template <typename Lane>
using Native = typename NativeVector<Lane>::Type;

template <typename Lane>
Native<Lane> to_native(Vector vector) {
  return std::bit_cast<Native<Lane>>(vector);
}

// Has a lane for each index, and zeros after those.
template <typename Lane, size_t... indices>
[[gnu::always_inline]] inline Vector build_natively(auto lane_at, std::index_sequence<indices...>) {
  return std::bit_cast<Vector>(Native<Lane>{static_cast<Lane>(lane_at(indices))...});
}

// The vector whose first `count` lanes are `lane_at(index)`, and whose others are zero.
template <typename Lane, size_t count = lane_count<Lane>>
[[gnu::always_inline]] inline Vector build(auto lane_at) {
  if constexpr (count <= lane_count<uint64_t>) {
    return build_natively<Lane>(lane_at, std::make_index_sequence<count>{});
  } else {
    Lanes<Lane> lanes{};
    for (size_t index = 0; index < count; ++index) {
      lanes[index] = static_cast<Lane>(lane_at(index));
    }
    return std::bit_cast<Vector>(lanes);
  }
}

// Operators.

template <std::integral To>
To saturate(int32_t a) {
  return static_cast<To>(
      std::clamp<int32_t>(a, std::numeric_limits<To>::min(), std::numeric_limits<To>::max()));
}

template <std::integral T>
T add_saturating(T a, T b) {
  return saturate<T>(a + b);
}

template <std::integral T>
T subtract_saturating(T a, T b) {
  return saturate<T>(a - b);
}

template <std::unsigned_integral T>
T average(T a, T b) {
  return static_cast<T>((a + b + 1) / 2);
}

inline int32_t multiply_q15(int32_t a, int32_t b) {
  constexpr int fraction_bits = 15;
  return (a * b + (1 << (fraction_bits - 1))) >> fraction_bits;
}

inline int16_t multiply_q15_saturating(int16_t a, int16_t b) {
  return saturate<int16_t>(multiply_q15(a, b));
}

inline int16_t multiply_q15_wrapping(int16_t a, int16_t b) {
  return static_cast<int16_t>(multiply_q15(a, b));
}

template <std::floating_point T>
T multiply_add(T a, T b, T c) {
  return std::fma(a, b, c);
}

template <std::floating_point T>
T negated_multiply_add(T a, T b, T c) {
  // A NaN keeps its sign, as it does in compiled code.
  return std::fma(std::isnan(a) ? a : -a, b, c);
}

template <auto operation, typename T = ArgumentOf<operation>>
T swapped(T a, T b) {
  return operation(b, a);
}

// Shapes.

// Where the operator changes the lane's width, only the low lanes of the wider shape take part.
template <auto operation, typename From = ArgumentOf<operation>>
Vector unary(Vector a) {
  using To = decltype(operation(From{}));
  return build<To, std::min(lane_count<To>, lane_count<From>)>(
      [x = split<From>(a)](size_t i) { return operation(x[i]); });
}

template <auto operation, typename Lane = ArgumentOf<operation>>
Vector binary(Vector a, Vector b) {
  return build<Lane>(
      [x = split<Lane>(a), y = split<Lane>(b)](size_t i) { return operation(x[i], y[i]); });
}

template <auto operation, typename Lane = ArgumentOf<operation>>
Vector ternary(Vector a, Vector b, Vector c) {
  return build<Lane>([x = split<Lane>(a), y = split<Lane>(b), z = split<Lane>(c)](size_t i) {
    return operation(x[i], y[i], z[i]);
  });
}

// The signed integer that is as wide as `Lane`.
template <typename Lane>
using Mask = std::tuple_element_t<std::countr_zero(sizeof(Lane)),
                                  std::tuple<int8_t, int16_t, int32_t, int64_t>>;

template <auto predicate, typename Lane = ArgumentOf<predicate>>
Vector compare(Vector a, Vector b) {
  return build<Mask<Lane>>([x = split<Lane>(a), y = split<Lane>(b)](size_t i) {
    return predicate(x[i], y[i]) ? -1 : 0;
  });
}

template <typename Lane>
Vector shift_lanes_left(Vector a, uint32_t count) {
  return std::bit_cast<Vector>(to_native<Lane>(a) << shift_amount(static_cast<Lane>(count)));
}

template <typename Lane>
Vector shift_lanes_right(Vector a, uint32_t count) {
  return std::bit_cast<Vector>(to_native<Lane>(a) >> shift_amount(static_cast<Lane>(count)));
}

template <typename Lane>
Vector splat(Lane value) {
  return build<Lane>([value](size_t) { return value; });
}

template <typename Lane>
Vector zero_fill(Lane value) {
  return build<Lane, 1>([value](size_t) { return value; });
}

template <typename Lane>
Lane extract_lane(Vector a, size_t lane) {
  return split<Lane>(a)[lane];
}

template <typename Lane>
Vector replace_lane(Vector a, Lane value, size_t lane) {
  constexpr Native<uint8_t> offsets{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const auto first = static_cast<uint8_t>(lane * sizeof(Lane));
  const auto mask = std::bit_cast<Native<uint8_t>>(offsets - first < uint8_t{sizeof(Lane)});
  return std::bit_cast<Vector>((to_native<uint8_t>(splat(value)) & mask) |
                               (to_native<uint8_t>(a) & ~mask));
}

inline Vector swizzle(Vector a, Vector selectors) {
  return build<uint8_t>([&](size_t i) {
    const uint8_t selector = selectors.bytes[i];
    return selector < sizeof(Vector) ? a.bytes[selector] : 0;
  });
}

// Inlined by force: an interpreter's handler must not pass on the address of a local.
template <typename Lane>
[[gnu::always_inline]] inline uint64_t gather_half(const Lane* lanes, uint64_t selectors) {
  uint64_t half = 0;
#pragma GCC unroll 8
  for (size_t i = 0; i < lane_count<Lane> / 2; ++i) {
    const size_t shift = i * bit_count<Lane>;
    half |= uint64_t{lanes[static_cast<Lane>(selectors >> shift)]} << shift;
  }
  return half;
}

// Each selector counts lanes from the first of `a` to the last of `b`.
template <typename Lane>
Vector shuffle(Vector a, Vector b, Vector selectors) {
  const auto both = std::bit_cast<std::array<Lane, 2 * lane_count<Lane>>>(std::array{a, b});
  const Native<uint64_t> halves = to_native<uint64_t>(selectors);
  return std::bit_cast<Vector>(
      Native<uint64_t>{gather_half(both.data(), halves[0]), gather_half(both.data(), halves[1])});
}

inline bool any_true(Vector a) {
  const Lanes<uint64_t> halves = split<uint64_t>(a);
  return (halves[0] | halves[1]) != 0;
}

template <typename Lane>
bool all_true(Vector a) {
  return !any_true(compare<equal<Lane>>(a, Vector{}));
}

template <std::signed_integral Lane>
uint32_t bitmask(Vector a) {
  const Lanes<Lane> lanes = split<Lane>(a);
  uint32_t mask = 0;
  for (size_t i = 0; i < lanes.size(); ++i) {
    mask |= uint32_t{lanes[i] < 0} << i;
  }
  return mask;
}

template <typename Narrow, typename Wide>
Vector narrow(Vector a, Vector b) {
  const auto both = std::bit_cast<std::array<Wide, lane_count<Narrow>>>(std::array{a, b});
  return build<Narrow>([&](size_t i) { return saturate<Narrow>(both[i]); });
}

enum class Half : uint8_t { low, high };

template <typename Wide, typename Narrow, Half half>
Vector extend(Vector a) {
  using Doubled = typename NativeVector<Wide, 2 * sizeof(Vector)>::Type;
  const Doubled all = __builtin_convertvector(to_native<Narrow>(a), Doubled);
  constexpr size_t first = half == Half::low ? 0 : lane_count<Wide>;
  return build_natively<Wide>([&all](size_t i) { return all[first + i]; },
                              std::make_index_sequence<lane_count<Wide>>{});
}

template <typename Wide, typename Narrow>
Vector extend_loaded(uint64_t bits) {
  return extend<Wide, Narrow, Half::low>(zero_fill(bits));
}

template <typename Wide, typename Narrow, Half half>
Vector extend_multiply(Vector a, Vector b) {
  return binary<multiply<std::make_unsigned_t<Wide>>>(extend<Wide, Narrow, half>(a),
                                                      extend<Wide, Narrow, half>(b));
}

template <typename Wide, typename Narrow>
Vector add_pairs(Vector a) {
  return build<Wide>([x = split<Narrow>(a)](size_t i) { return x[2 * i] + x[2 * i + 1]; });
}

inline Vector dot(Vector a, Vector b) {
  return build<uint32_t>([x = split<int16_t>(a), y = split<int16_t>(b)](size_t i) {
    return add<uint32_t>(x[2 * i] * y[2 * i], x[2 * i + 1] * y[2 * i + 1]);
  });
}

inline Vector dot_signed_by_unsigned(Vector a, Vector b) {
  return build<int16_t>([x = split<int8_t>(a), y = split<uint8_t>(b)](size_t i) {
    return saturate<int16_t>(x[2 * i] * y[2 * i] + x[2 * i + 1] * y[2 * i + 1]);
  });
}

inline Vector dot_signed_by_unsigned_add(Vector a, Vector b, Vector c) {
  return binary<add<uint32_t>>(add_pairs<int32_t, int16_t>(dot_signed_by_unsigned(a, b)), c);
}

}  // namespace arithmetic
}  // namespace backstop::rt
