// The general forms against the operations that they stand for, at the edges of the integers.

#include "interp/general_forms.h"

#include <gtest/gtest.h>

#include <array>

#include "runtime/numeric/evaluate.h"

namespace backstop::interp {
namespace {

using enum rt::Opcode;

constexpr auto edges =
    std::to_array<uint32_t>({0, 1, 2, 7, 31, 32, 33, 0x1234'5678, 0x7FFF'FFFE, 0x7FFF'FFFF,
                             0x8000'0000, 0x8000'0001, 0xFFFF'FFFE, 0xFFFF'FFFF});
constexpr std::array inequalities{i32_lt_s, i32_lt_u, i32_gt_s, i32_gt_u,
                                  i32_le_s, i32_le_u, i32_ge_s, i32_ge_u};
constexpr std::array bit_operations{i32_and, i32_shl, i32_shr_u, i32_rotl, i32_rotr};

uint32_t evaluate(rt::Opcode opcode, uint32_t a, uint32_t b) {
  return static_cast<uint32_t>(rt::evaluate_scalar(opcode, a, b).value());
}

void for_each_pair_of_edges(auto check) {
  for (const uint32_t a : edges) {
    for (const uint32_t b : edges) {
      SCOPED_TRACE(testing::Message() << a << ", " << b);
      check(a, b);
    }
  }
}

TEST(GeneralForms, AnOrderIsItsInequality) {
  for (const rt::Opcode opcode : inequalities) {
    SCOPED_TRACE(rt::info(opcode).name);
    const Order order = order_of(opcode).value();
    for_each_pair_of_edges([&](uint32_t a, uint32_t b) {
      const bool expected = evaluate(opcode, a, b) != 0;
      EXPECT_EQ(order.holds(a, b), expected);
      EXPECT_EQ(order.mirror().holds(b, a), expected);
      EXPECT_NE(order.opposite().holds(a, b), expected);
    });
  }
}

void check_ranges(rt::Opcode opcode) {
  SCOPED_TRACE(rt::info(opcode).name);
  for_each_pair_of_edges([opcode](uint32_t value, uint32_t constant) {
    const bool expected = evaluate(opcode, value, constant) != 0;
    if (const auto range = range_of(opcode, constant)) {
      EXPECT_EQ(range->contains(value), expected);
      EXPECT_NE(range->complement().contains(value), expected);
    } else {
      EXPECT_EQ(evaluate(opcode, 0, constant) != 0, expected) << "the value matters";
    }
  });
}

TEST(GeneralForms, ARangeIsItsComparisonUnlessThatIsConstant) {
  check_ranges(i32_eq);
  check_ranges(i32_ne);
  for (const rt::Opcode opcode : inequalities) {
    check_ranges(opcode);
  }
}

TEST(GeneralForms, ABitFieldIsAnyChainOfItsOperations) {
  constexpr uint32_t value = 0x9ABC'DEF1;
  for (const rt::Opcode first : bit_operations) {
    for (const rt::Opcode second : bit_operations) {
      SCOPED_TRACE(testing::Message() << rt::info(first).name << ", " << rt::info(second).name);
      for_each_pair_of_edges([&](uint32_t a, uint32_t b) {
        const BitField both = bit_field_of(second, b).value().after(bit_field_of(first, a).value());
        EXPECT_EQ(both.of(value), evaluate(second, evaluate(first, value, a), b));
      });
    }
  }
}

}  // namespace
}  // namespace backstop::interp
