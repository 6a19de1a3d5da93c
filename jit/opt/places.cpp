#include "jit/opt/places.h"

namespace backstop::jit::opt {

using namespace ir;

Area area_of(const Function& function, Value access) {
  switch (function.nodes[function.operand(access, 0)].op) {
    case Op::frame_base:
      return Area::frame;
    case Op::instance:
      return Area::instance;
    case Op::memory_base:
      return function.has_several_memories ? Area::elsewhere : Area::memory;
    default:
      return function.nodes[access].is_extent ? Area::extents : Area::elsewhere;
  }
}

Sum sum_of(const Function& function, Value index) {
  const Node& node = function.nodes[index];
  if (node.op == Op::constant && node.type == Type::i32) {
    return {no_value, static_cast<uint32_t>(node.immediate)};
  }
  if (node.is(rt::Opcode::i32_add)) {
    if (const auto addend = function.constant_bits(function.operand(index, 1))) {
      return {function.operand(index, 0), static_cast<uint32_t>(*addend)};
    }
  }
  return {index, 0};
}

Place::Place(const Function& function, const ValueNumbers& numbers, Value access)
    : area(area_of(function, access)),
      size(rt::info(function.nodes[access].opcode).access_size),
      shift(function.nodes[access].shift),
      base(numbers.of(function.operand(access, 0))),
      root(numbers.of(function.operand(access, 1))),
      start(static_cast<uint32_t>(function.nodes[access].immediate)) {
  // Starts that are equal in 32 bits are the same only within 4 GiB.
  const Sum sum = sum_of(function, root);
  if (function.nodes[access].may_fault || (sum.root == no_value && sum.addend == 0)) {
    root = numbers.of(sum.root);
    start += sum.addend;
  }
}

bool Place::may_overlap(const Place& other) const {
  if (area != other.area) {
    return false;
  }
  return !is_relative_to(other) || other.start - start < size || start - other.start < other.size;
}

}  // namespace backstop::jit::opt
