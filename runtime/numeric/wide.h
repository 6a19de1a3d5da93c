// The operations of the wide-arithmetic proposal, on 128-bit integers in two halves.
#pragma once

#include <cstdint>

namespace backstop::rt::wide {

__extension__ using Unsigned = unsigned __int128;
__extension__ using Signed = __int128;

inline constexpr unsigned half_bits = 64;

constexpr Unsigned join(uint64_t low, uint64_t high) {
  return Unsigned{high} << half_bits | low;
}
constexpr uint64_t low_half(Unsigned value) {
  return static_cast<uint64_t>(value);
}
constexpr uint64_t high_half(Unsigned value) {
  return static_cast<uint64_t>(value >> half_bits);
}

constexpr Unsigned multiply_unsigned(uint64_t left, uint64_t right) {
  return Unsigned{left} * right;
}
constexpr Unsigned multiply_signed(uint64_t left, uint64_t right) {
  return static_cast<Unsigned>(Signed{static_cast<int64_t>(left)} * static_cast<int64_t>(right));
}

}  // namespace backstop::rt::wide
