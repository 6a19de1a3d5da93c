#include "interp/general_forms.h"

#include "runtime/numeric/arithmetic.h"

namespace backstop::interp {

using enum rt::Opcode;

std::optional<Order> order_of(rt::Opcode opcode) {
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

std::optional<Range> range_of(rt::Opcode opcode, uint32_t constant) {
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

std::optional<BitField> bit_field_of(rt::Opcode opcode, uint32_t constant) {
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
