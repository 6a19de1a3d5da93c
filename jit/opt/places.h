// The bytes that a load or store touches, in a form that can be compared.
#pragma once

#include "jit/opt/value_numbers.h"

namespace backstop::jit::opt {

// No store into one area changes another.
enum class Area : uint8_t { frame, instance, extents, memory, elsewhere };

Area area_of(const ir::Function& function, ir::Value access);

// An index as `root + addend`, which wraps at 32 bits. A constant has no root.
struct Sum {
  ir::Value root;
  uint32_t addend;
};

Sum sum_of(const ir::Function& function, ir::Value index);

struct Place {
  Place(const ir::Function& function, const ValueNumbers& numbers, ir::Value access);

  // The same bytes, unless one of the two is out of bounds.
  bool is(const Place& other) const {
    return is_relative_to(other) && start == other.start && size == other.size;
  }
  bool may_overlap(const Place& other) const;

  Area area;
  uint8_t size;
  uint8_t shift;
  ir::Value base;  // These two are numbers.
  ir::Value root;
  uint32_t start;

 private:
  bool is_relative_to(const Place& other) const {
    return base == other.base && root == other.root && shift == other.shift;
  }
};

}  // namespace backstop::jit::opt
