// The scalar integer instructions apart from their width, so that a rule is written once for both.
#pragma once

#include <cstdint>
#include <optional>

#include "jit/ir/node.h"
#include "runtime/module/indices.h"

namespace backstop::jit::ir {

// The opcode table lists the i32 and i64 forms of each group in the same order.
struct IntegerGroup {
  rt::Opcode first_i32;
  rt::Opcode last_i32;
  rt::Opcode first_i64;

  constexpr int distance() const { return rt::raw(first_i64) - rt::raw(first_i32); }
  constexpr bool has(int i32_opcode) const {
    return i32_opcode >= rt::raw(first_i32) && i32_opcode <= rt::raw(last_i32);
  }
};

inline constexpr IntegerGroup integer_tests{rt::Opcode::i32_eqz, rt::Opcode::i32_ge_u,
                                            rt::Opcode::i64_eqz};
inline constexpr IntegerGroup integer_arithmetic{rt::Opcode::i32_clz, rt::Opcode::i32_rotr,
                                                 rt::Opcode::i64_clz};

// The i32 form of an integer test or arithmetic instruction; any other opcode unchanged.
constexpr rt::Opcode as_i32(rt::Opcode opcode) {
  for (const IntegerGroup& group : {integer_tests, integer_arithmetic}) {
    if (group.has(rt::raw(opcode) - group.distance())) {
      return static_cast<rt::Opcode>(rt::raw(opcode) - group.distance());
    }
  }
  return opcode;
}

// The form of an i32 test or arithmetic instruction whose operands have `type`.
constexpr rt::Opcode with_type(rt::Opcode i32_opcode, Type type) {
  if (type == Type::i32) {
    return i32_opcode;
  }
  const IntegerGroup& group =
      integer_tests.has(rt::raw(i32_opcode)) ? integer_tests : integer_arithmetic;
  return static_cast<rt::Opcode>(rt::raw(i32_opcode) + group.distance());
}

static_assert(with_type(rt::Opcode::i32_ge_u, Type::i64) == rt::Opcode::i64_ge_u);
static_assert(as_i32(rt::Opcode::i64_rotr) == rt::Opcode::i32_rotr);

constexpr bool is_integer_comparison(rt::Opcode opcode) {
  return as_i32(opcode) >= rt::Opcode::i32_eq && as_i32(opcode) <= rt::Opcode::i32_ge_u;
}

constexpr bool is_float_comparison(rt::Opcode opcode) {
  return opcode >= rt::Opcode::f32_eq && opcode <= rt::Opcode::f64_ge;
}

constexpr bool is_comparison(const Node& node) {
  return node.op == Op::numeric &&
         (is_integer_comparison(node.opcode) || is_float_comparison(node.opcode));
}

// The i32 instruction that gives the same result with the operands exchanged, if there is one.
constexpr std::optional<rt::Opcode> commuted(rt::Opcode i32_opcode) {
  using enum rt::Opcode;
  switch (i32_opcode) {
    case i32_add:
    case i32_mul:
    case i32_and:
    case i32_or:
    case i32_xor:
    case i32_eq:
    case i32_ne:
      return i32_opcode;
    case i32_lt_s:
      return i32_gt_s;
    case i32_lt_u:
      return i32_gt_u;
    case i32_gt_s:
      return i32_lt_s;
    case i32_gt_u:
      return i32_lt_u;
    case i32_le_s:
      return i32_ge_s;
    case i32_le_u:
      return i32_ge_u;
    case i32_ge_s:
      return i32_le_s;
    case i32_ge_u:
      return i32_le_u;
    default:
      return std::nullopt;
  }
}

constexpr unsigned bit_width(Type type) {
  return type == Type::i32 ? 32 : 64;
}
constexpr uint64_t all_ones(Type type) {
  return type == Type::i32 ? UINT32_MAX : UINT64_MAX;
}
constexpr uint64_t sign_bit(Type type) {
  return uint64_t{1} << (bit_width(type) - 1);
}

constexpr int64_t sign_extended(Type type, uint64_t bits) {
  return type == Type::i32 ? static_cast<int32_t>(bits) : static_cast<int64_t>(bits);
}

}  // namespace backstop::jit::ir
