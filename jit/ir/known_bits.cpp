#include "jit/ir/known_bits.h"

#include "jit/ir/integer_ops.h"

namespace backstop::jit::ir {
namespace {

uint64_t possible_bits(const Function& function, Value value, int depth) {
  using enum rt::Opcode;
  const Node& node = function.nodes[value];
  const uint64_t any = all_ones(node.type);
  if (node.op == Op::constant) {
    return node.immediate;
  }
  if (is_comparison(node)) {
    return 1;
  }
  if (depth == 0) {
    return any;
  }
  const auto of = [&](uint32_t position) {
    return possible_bits(function, function.operand(value, position), depth - 1);
  };
  const auto count = [&] { return function.constant_bits(function.operand(value, 1)); };
  switch (as_i32(node.opcode)) {
    case i32_load8_u:
    case i64_load8_u:
      return UINT8_MAX;
    case i32_load16_u:
    case i64_load16_u:
      return UINT16_MAX;
    case i64_load32_u:
      return UINT32_MAX;
    case i64_extend_i32_u:
      return of(0);
    case i32_and:
      return of(0) & of(1);
    case i32_or:
    case i32_xor:
      return of(0) | of(1);
    case i32_shl:
      return count() ? (of(0) << (*count() % bit_width(node.type))) & any : any;
    case i32_shr_u:
      return count() ? of(0) >> (*count() % bit_width(node.type)) : any;
    default:
      return any;
  }
}

}  // namespace

uint64_t possible_bits(const Function& function, Value value) {
  constexpr int deepest = 3;
  return possible_bits(function, value, deepest);
}

}  // namespace backstop::jit::ir
