// Seeded random numbers (SplitMix64) that are the same with every compiler and library.
#pragma once

#include <cstdint>
#include <iterator>

namespace backstop::generator {

class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next() {
    state_ += 0x9E3779B97F4A7C15;
    uint64_t mixed = (state_ ^ (state_ >> 30)) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB;
    return mixed ^ (mixed >> 31);
  }

  uint32_t below(size_t bound) { return static_cast<uint32_t>(next() % bound); }
  uint32_t between(uint32_t least, uint32_t most) { return least + below(most - least + 1); }
  bool percent(uint32_t chance) { return below(100) < chance; }

  template <typename Range>
  auto pick(const Range& range) {
    return std::begin(range)[below(std::size(range))];
  }
  uint32_t pick(std::initializer_list<uint32_t> numbers) {
    return numbers.begin()[below(numbers.size())];
  }

 private:
  uint64_t state_;
};

}  // namespace backstop::generator
