#include "jit/backend/ir_walk.h"

#include <optional>
#include <utility>

#include "jit/ir/known_bits.h"

namespace backstop::jit::backend {

using namespace ir;

IrWalk::IrWalk(const Function& function) : function_(function), facts_(function.nodes.size()) {
  const auto note = [this](Value value, BlockId block) {
    facts_[value].block = block;
    for (const Value operand : function_.operands(value)) {
      ++facts_[operand].uses;
    }
  };
  uint32_t epoch = 0;
  for (const BlockId id : function_.blocks.indices()) {
    const Block& block = function_.blocks[id];
    node_count_ += static_cast<uint32_t>(block.phis.size() + block.nodes.size());
    for (const Value phi : block.phis) {
      note(phi, id);
    }
    for (const Value value : block.nodes) {
      note(value, id);
      const uint32_t before = std::exchange(epoch, epoch + (is_observable(node(value)) ? 1 : 0));
      facts_[value].epoch = node(value).op == Op::load ? epoch : before;
    }
  }
}

IrWalk::Tested IrWalk::without_zero_tests(Value value, bool may_absorb) const {
  Tested tested{.value = value, .may_absorb = may_absorb};
  // A loop, not recursion: a chain of `eqz` can be as long as the function.
  while (is_nearby(tested) && tests_zero(tested.value)) {
    tested.is_negated ^= as_i32(node(tested.value).opcode) == rt::Opcode::i32_eq;
    tested.may_absorb = facts_[tested.value].uses == 1;
    tested.value = input(tested.value, 0);
  }
  return tested;
}

IrWalk::Offset IrWalk::offset_of(Value access) const {
  Offset offset{input(access, 1), node(access).shift, static_cast<int64_t>(node(access).immediate)};
  Value& index = offset.index;
  const auto fits = [&](uint64_t addend) {
    return addend <= static_cast<uint64_t>(INT32_MAX - offset.displacement) >> offset.shift;
  };
  if (const std::optional<uint64_t> bits = function_.constant_bits(index); bits && fits(*bits)) {
    offset.displacement += static_cast<int64_t>(*bits << offset.shift);
    index = no_value;
    return offset;
  }

  // An address is computed in 64 bits, so it can take over only arithmetic that cannot wrap.
  const auto constant_step = [&](rt::Opcode opcode) {
    return node(index).is(opcode) && can_absorb(index) ? function_.constant_bits(input(index, 1))
                                                       : std::nullopt;
  };
  const auto bound = [&] { return possible_bits(function_, input(index, 0)); };
  if (const std::optional<uint64_t> addend = constant_step(rt::Opcode::i32_add);
      addend && fits(*addend) && bound() + *addend <= UINT32_MAX) {
    offset.displacement += static_cast<int64_t>(*addend << offset.shift);
    index = input(index, 0);
  }
  if (const std::optional<uint64_t> shift = constant_step(rt::Opcode::i32_shl);
      shift && *shift + offset.shift <= largest_address_shift && bound() << *shift <= UINT32_MAX) {
    offset.shift += static_cast<uint8_t>(*shift);
    index = input(index, 0);
  }
  return offset;
}

Value IrWalk::unmasked_count(Value shift) const {
  const Type type = node(shift).type;
  const Value count = input(shift, 1);
  const bool is_masked = node(count).is(with_type(rt::Opcode::i32_and, type)) &&
                         function_.constant_bits(input(count, 1)) == bit_width(type) - 1;
  return is_masked ? input(count, 0) : count;
}

}  // namespace backstop::jit::backend
