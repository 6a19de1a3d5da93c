// Bounds the time and memory of one compilation.
//
// Some steps cost the product of two sizes, such as the values that are live and the blocks that
// they are live in. Real code keeps one of the two small, but a module is untrusted, so those steps
// count their work. A unit is one value in one block, which takes some 60 bytes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>

namespace backstop::jit {

class TooComplex : public std::runtime_error {
 public:
  TooComplex()
      : std::runtime_error("the function is too complex for the JIT, but the interpreter runs it") {
  }
};

class WorkBudget {
 public:
  // Of a node, and of each of its operands.
  static constexpr uint64_t node_cost = 4;

  void allow_for(uint64_t wasm_bytes) {
    left_ = std::min(for_any_function + per_byte * wasm_bytes, most);
  }

  void spend(uint64_t work) {
    if (work > left_) [[unlikely]] {
      throw TooComplex{};
    }
    left_ -= work;
  }

 private:
  // The most demanding function of Yosys uses under a third of its budget.
  static constexpr uint64_t for_any_function = 8'000'000;
  static constexpr uint64_t per_byte = 64;
  static constexpr uint64_t most = 64'000'000;

  uint64_t left_ = for_any_function;
};

}  // namespace backstop::jit
