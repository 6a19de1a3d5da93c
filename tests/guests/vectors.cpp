// For -msimd128: vectors that are live across throwing calls, that travel in an exception, and
// loops that the compiler vectorises by itself.

#include <cstdint>
#include <numeric>
#include <vector>

#include "tracer.h"

namespace {

using Ints = int32_t __attribute__((vector_size(16)));
using Floats = float __attribute__((vector_size(16)));

struct Overflow {
  Ints lanes;
};

void print(const char* label, Ints ints, Floats floats) {
  std::printf("%s: %d %d %d %d, %g %g %g %g\n", label, ints[0], ints[1], ints[2], ints[3],
              floats[0], floats[1], floats[2], floats[3]);
}

[[gnu::noinline]] Ints checked_triple(Ints value, int limit) {
  const Ints result = value * 3 + Ints{1, 2, 3, 4};
  const Ints too_large = result > limit;
  throw_if((too_large[0] | too_large[1] | too_large[2] | too_large[3]) != 0, Overflow{result});
  return result;
}

void grow_until_overflow(int limit) {
  Ints ints{opaque(1), -2, 3, -4};
  Floats floats{0.5F, 1.5F, -2.5F, 8};
  try {
    for (;;) {
      ints = checked_triple(ints, limit);
      floats = floats * 0.5F + __builtin_convertvector(ints, Floats);
      ints = checked_triple(__builtin_shufflevector(ints, ints, 3, 0, 1, 2), limit);
      floats -= 1;
    }
  } catch (const Overflow& overflow) {
    print("before the throw", ints, floats);
    print("thrown", overflow.lanes, floats * floats);
  }
}

[[gnu::noinline]] uint32_t blend(std::vector<uint8_t>& pixels, const std::vector<uint8_t>& layer) {
  throw_if(pixels.size() != layer.size(), pixels.size());
  uint8_t* const target = pixels.data();
  const uint8_t* const source = layer.data();
  const size_t size = pixels.size();
  for (size_t i = 0; i < size; ++i) {
    target[i] = (target[i] * 3 + source[i] * 5) >> 3;
  }
  return std::accumulate(pixels.begin(), pixels.end(), uint32_t{0});
}

}  // namespace

int main() {
  for (const int limit : {5, 40, 1000, 100000}) {
    grow_until_overflow(limit);
  }

  std::vector<uint8_t> pixels(1003, 200);
  for (const size_t size : {1003, 64, 1003}) {
    std::vector<uint8_t> layer(size);
    std::iota(layer.begin(), layer.end(), 7);
    try {
      std::printf("blended: %u\n", blend(pixels, layer));
    } catch (size_t expected) {
      std::printf("%zu pixels, not %zu\n", size, expected);
    }
  }
}
