// The types of the operands, during validation.
//
// Nothing can be popped below the floor, which is where the innermost block began. In unreachable
// code the stack is bottomless: popping at the floor gives the bottom type. A mismatch throws
// Rejection.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/module/types.h"

namespace backstop::rt {

class OperandStack {
 public:
  std::span<const ValueType> types() const { return {types_.data(), height_}; }
  uint32_t height() const { return height_; }
  bool gives_only_bottom() const { return is_bottomless_ && height_ == floor_; }

  void clear() {
    height_ = 0;
    set_floor(0, false);
  }
  void set_floor(uint32_t floor, bool is_bottomless) {
    floor_ = floor;
    is_bottomless_ = is_bottomless;
  }
  void make_bottomless() {
    height_ = floor_;
    is_bottomless_ = true;
  }

  [[gnu::always_inline]] void push(ValueType type) {
    if (height_ == capacity_) [[unlikely]] {
      grow();
    }
    types_[height_++] = type;
  }
  void push(std::span<const ValueType> types) {
    for (const ValueType type : types) {
      push(type);
    }
  }

  ValueType pop_any() {
    if (height_ == floor_) [[unlikely]] {
      check_bottomless(ValueType{});
      return {};
    }
    return types_[--height_];
  }
  // Gives the operand's own type, which may be more precise.
  [[gnu::always_inline]] ValueType pop(ValueType expected) {
    if (height_ != floor_ && types_[height_ - 1] == expected) [[likely]] {
      --height_;
      return expected;
    }
    return pop_subtype(expected);
  }
  void pop(std::span<const ValueType> expected) {
    for (size_t left = expected.size(); left > 0; --left) {
      pop(expected[left - 1]);
    }
  }
  // In unreachable code, gives a reference to the bottom type.
  ValueType pop_reference();

  // Pops what a block leaves, which must be all that is above the floor.
  void pop_results(std::span<const ValueType> expected) {
    pop(expected);
    if (height_ != floor_) [[unlikely]] {
      reject_leftovers();
    }
  }

  // Like pop, but leaves the operands.
  void peek(std::span<const ValueType> expected) {
    const uint32_t height = height_;
    pop(expected);
    height_ = height;
  }

 private:
  void grow();
  ValueType pop_subtype(ValueType expected);
  void check_bottomless(ValueType expected) const;
  [[noreturn, gnu::cold]] void reject_leftovers() const;

  std::vector<ValueType> types_;
  uint32_t capacity_ = 0;
  uint32_t height_ = 0;
  uint32_t floor_ = 0;
  bool is_bottomless_ = false;
};

}  // namespace backstop::rt
