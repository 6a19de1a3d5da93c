// The cell sizes to which the heap rounds small objects: every multiple of a word at first, then
// four steps to each doubling, so that a cell wastes less than a fifth of itself.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace backstop::rt::size_classes {

inline constexpr uint32_t granule = 8;
inline constexpr uint32_t smallest = 16;
inline constexpr uint32_t largest = 8192;

constexpr uint32_t next_size(uint32_t size) {
  constexpr uint32_t steps_per_doubling = 4;
  return size + std::max(granule, std::bit_floor(size) / steps_per_doubling);
}

inline constexpr size_t count = [] {
  size_t classes = 0;
  for (uint32_t size = smallest; size <= largest; size = next_size(size)) {
    ++classes;
  }
  return classes;
}();

struct SizeClass {
  uint16_t index;
  uint16_t cell_size;
};

inline constexpr auto by_granules = [] {
  std::array<SizeClass, largest / granule + 1> table{};
  SizeClass current{0, smallest};
  for (size_t granules = 0; granules < table.size(); ++granules) {
    if (granules * granule > current.cell_size) {
      ++current.index;
      current.cell_size = static_cast<uint16_t>(next_size(current.cell_size));
    }
    table[granules] = current;
  }
  return table;
}();

// `size` is at most `largest`.
constexpr SizeClass of(uint64_t size) {
  return by_granules[(size + granule - 1) / granule];
}

}  // namespace backstop::rt::size_classes
