// The multiplier of Fibonacci hashing, which mixes a number into the high bits of the product.
#pragma once

#include <cstdint>

namespace backstop::rt {

// 2^64 divided by the golden ratio.
inline constexpr uint64_t golden_ratio = 0x9E3779B97F4A7C15;

}  // namespace backstop::rt
