// Generates valid modules whose every export ends, and whose behaviour the standard fixes.
//
// A program is a tree of parts (functions, statements, operands), and each part draws its choices
// from a seed of its own. Leaving one out therefore changes no other, and gives a program with the
// same guarantees: that is how a failure is shrunk.
//
// Programs may import these from "host":
//   echo      returns its arguments
//   raise     throws its argument with the imported tag if the argument is odd
//   reenter   calls the export "callback" with its argument
#pragma once

#include <cstdint>
#include <set>
#include <vector>

namespace backstop::generator {

enum class PartId : uint64_t {};

struct Recipe {
  uint64_t seed = 0;
  // Leaves out what engines disagree on: relaxed SIMD, and `delegate` where there is try_table.
  // No standard covers that mixture, and V8 passes over a try_table that Backstop tries.
  bool is_portable = false;
  // A few short functions in place of several long ones, for many more programs in a run.
  bool is_small = false;
  std::set<PartId> omitted{};
};

struct Program {
  std::vector<uint8_t> binary;
  std::vector<PartId> parts;  // Each before the parts within it.
};

Program generate(const Recipe& recipe);

}  // namespace backstop::generator
