// Bounds the time and memory of one compilation, and lets its caller give up on it.
//
// Some steps cost the product of two sizes, such as the values that are live and the blocks that
// they are live in. Real code keeps one of the two small, but a module is untrusted, so those steps
// count their work. A unit is about one value in one block, and takes at most 60 bytes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <utility>

namespace backstop::jit {

class TooComplex : public std::runtime_error {
 public:
  TooComplex()
      : std::runtime_error("the function is too complex for the JIT, but the interpreter runs it") {
  }
};

class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("the compilation was cancelled") {}
};

// Asked now and then, on the thread that compiles. Empty for "never".
using ShouldCancel = std::function<bool()>;

class WorkBudget {
 public:
  // Of a node, and of each of its operands.
  static constexpr uint64_t node_cost = 4;

  void allow_for(uint64_t wasm_bytes) {
    left_ = std::min(for_any_function + per_byte * wasm_bytes, most);
  }
  void cancel_when(ShouldCancel should_cancel) { should_cancel_ = std::move(should_cancel); }

  // Throws TooComplex or Cancelled.
  void spend(uint64_t work) {
    if (work > left_) [[unlikely]] {
      throw TooComplex{};
    }
    left_ -= work;
    note_progress(work);
  }

  // For work that is bounded in another way. Throws Cancelled.
  void note_progress(uint64_t work) {
    since_question_ += work;
    if (since_question_ > between_questions) [[unlikely]] {
      since_question_ = 0;
      if (should_cancel_ && should_cancel_()) {
        throw Cancelled{};
      }
    }
  }

 private:
  static constexpr uint64_t for_any_function = 8'000'000;
  static constexpr uint64_t per_byte = 64;
  static constexpr uint64_t most = 64'000'000;
  static constexpr uint64_t between_questions = 10'000;

  uint64_t left_ = for_any_function;
  uint64_t since_question_ = 0;
  ShouldCancel should_cancel_;
};

}  // namespace backstop::jit
