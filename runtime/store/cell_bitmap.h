// One bit for each cell of a heap block.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace backstop::rt {

class CellBitmap {
 public:
  static constexpr uint32_t capacity = 1024;

  bool test(uint32_t cell) const { return (words_[cell / word_bits] & bit(cell)) != 0; }
  void set(uint32_t cell) { words_[cell / word_bits] |= bit(cell); }

  // Inverts the bits from `begin` up to `end`.
  void flip(uint32_t begin, uint32_t end) {
    while (begin < end) {
      const uint32_t shift = begin % word_bits;
      const uint32_t length = std::min(end - begin, word_bits - shift);
      words_[begin / word_bits] ^= all_ones >> (word_bits - length) << shift;
      begin += length;
    }
  }

  // The first cell from `begin` whose bit is `value`, or else `end`.
  uint32_t find(bool value, uint32_t begin, uint32_t end) const {
    while (begin < end) {
      const uint64_t word = words_[begin / word_bits];
      const uint64_t matches = (value ? word : ~word) >> (begin % word_bits);
      if (matches != 0) {
        return std::min(end, begin + static_cast<uint32_t>(std::countr_zero(matches)));
      }
      begin += word_bits - begin % word_bits;
    }
    return end;
  }

  uint32_t count() const {
    uint32_t total = 0;
    for (const uint64_t word : words_) {
      total += word == 0 ? 0 : static_cast<uint32_t>(std::popcount(word));
    }
    return total;
  }

 private:
  static constexpr uint32_t word_bits = 64;
  static constexpr uint64_t all_ones = UINT64_MAX;

  static uint64_t bit(uint32_t cell) { return uint64_t{1} << (cell % word_bits); }

  std::array<uint64_t, capacity / word_bits> words_{};
};

}  // namespace backstop::rt
