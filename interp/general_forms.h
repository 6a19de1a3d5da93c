// Three operations on i32 that each stand for a family of Wasm's, told apart by two fields.
//
// They take an instruction or two more than the operations that they replace. In return far fewer
// shapes make up most of a program, and so more of its sequences have a fused handler.

#pragma once

#include <bit>
#include <cstdint>
#include <optional>

#include "runtime/module/opcode.h"
#include "runtime/numeric/arithmetic.h"

namespace backstop::interp {

// A comparison with a constant: the integers from `first` to `first + span`, wrapping around.
// Those are never all integers.
struct Range {
  uint32_t first;
  uint32_t span;

  bool contains(uint32_t value) const { return value - first <= span; }
  constexpr Range complement() const { return {first + span + 1, ~span - 1}; }
};

// An inequality. Flipping the top bit of both sides makes it signed, and flipping all reverses it.
struct Order {
  uint32_t flip;
  uint32_t allows_equal;  // 0 or 1.

  bool holds(uint32_t a, uint32_t b) const {
    return (a ^ flip) < uint64_t{b ^ flip} + allows_equal;
  }
  Order mirror() const { return {~flip, allows_equal}; }
  Order opposite() const { return {~flip, 1 - allows_equal}; }
};

// Any chain of masks, rotations and logical shifts by constants.
struct BitField {
  uint32_t rotation;  // To the left.
  uint32_t mask;

  uint32_t of(uint32_t value) const {
    return std::rotl(value, static_cast<uint8_t>(rotation)) & mask;
  }
  BitField after(BitField inner) const { return {rotation + inner.rotation, of(inner.mask)}; }
};

// The form of `value opcode constant`, or of `a opcode b`, if it has one.

constexpr std::optional<Order> order_of(rt::Opcode opcode) {
  using enum rt::Opcode;
  constexpr uint32_t sign = 1U << 31U;
  switch (opcode) {
    case i32_lt_u:
    case i32_le_u:
      return Order{0, opcode == i32_le_u};
    case i32_gt_u:
    case i32_ge_u:
      return Order{~0U, opcode == i32_ge_u};
    case i32_lt_s:
    case i32_le_s:
      return Order{sign, opcode == i32_le_s};
    case i32_gt_s:
    case i32_ge_s:
      return Order{~sign, opcode == i32_ge_s};
    default:
      return std::nullopt;
  }
}

constexpr std::optional<Range> range_of(rt::Opcode opcode, uint32_t constant) {
  using enum rt::Opcode;
  if (opcode == i32_eq || opcode == i32_ne) {
    const Range equal{constant, 0};
    return opcode == i32_eq ? equal : equal.complement();
  }
  const std::optional<Order> order = order_of(opcode);
  if (!order) {
    return std::nullopt;
  }
  // How many values pass. They begin at `flip`, and go downward from there if it is odd.
  const uint64_t count = uint64_t{constant ^ order->flip} + order->allows_equal;
  if (count == 0 || count > UINT32_MAX) {
    return std::nullopt;
  }
  const auto span = static_cast<uint32_t>(count - 1);
  return Range{order->flip % 2 == 0 ? order->flip : order->flip - span, span};
}

constexpr std::optional<BitField> bit_field_of(rt::Opcode opcode, uint32_t constant) {
  using enum rt::Opcode;
  const uint32_t amount = rt::arithmetic::shift_amount(constant);
  switch (opcode) {
    case i32_and:
      return BitField{0, constant};
    case i32_shl:
      return BitField{amount, ~0U << amount};
    case i32_shr_u:
      return BitField{-amount, ~0U >> amount};
    case i32_rotl:
      return BitField{amount, ~0U};
    case i32_rotr:
      return BitField{-amount, ~0U};
    default:
      return std::nullopt;
  }
}

}  // namespace backstop::interp
