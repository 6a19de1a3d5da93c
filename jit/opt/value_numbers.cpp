#include "jit/opt/value_numbers.h"

#include <algorithm>
#include <bit>

#include "jit/ir/integer_ops.h"
#include "runtime/module/golden_ratio.h"

namespace backstop::jit::opt {

using namespace ir;

ValueNumbers::ValueNumbers(const Function& function, const Dominators& dominators)
    : function_(function),
      dominators_(dominators),
      facts_(function.nodes.size()),
      table_(std::bit_ceil(function.nodes.size()), no_value) {}

// Equal constants may be different nodes.
bool ValueNumbers::are_equal(Value first, Value second) const {
  const Node& one = function_.nodes[of(first)];
  const Node& other = function_.nodes[of(second)];
  return &one == &other || (is_floating(one.op) && one.op == other.op && one.type == other.type &&
                            one.immediate == other.immediate);
}

size_t ValueNumbers::slot_of(Value value) const {
  constexpr int mixed_bits = 32;
  uint64_t hash = raw(function_.nodes[value].opcode);
  for (const Value operand : function_.operands(value)) {
    const Node& node = function_.nodes[of(operand)];
    // The address of a type is not the same in every run, and the output must be.
    const uint64_t bits = node.op == Op::constant ? node.immediate : 0;
    hash = (hash + (is_floating(node.op) ? bits : raw(of(operand)))) * rt::golden_ratio;
  }
  return (hash >> mixed_bits) & (table_.size() - 1);
}

bool ValueNumbers::computes_the_same(Value first, Value second) const {
  const Node& one = function_.nodes[first];
  const Node& other = function_.nodes[second];
  return one.op == other.op && one.opcode == other.opcode && one.immediate == other.immediate &&
         std::ranges::equal(function_.operands(first), function_.operands(second),
                            [this](Value left, Value right) { return are_equal(left, right); });
}

void ValueNumbers::add(Value value, BlockId block) {
  Value& older = table_[slot_of(value)];
  if (older != no_value && computes_the_same(older, value) &&
      dominators_.dominates(facts_[older].block, block)) {
    facts_[value].number = older;
  } else {
    facts_[value].block = block;
    older = value;
  }
}

ValueNumbers::Test ValueNumbers::test_of(Value condition) const {
  condition = of(condition);
  const Node& node = function_.nodes[condition];
  const rt::Opcode opcode = node.op == Op::numeric ? as_i32(node.opcode) : rt::Opcode::nop;
  if ((opcode == rt::Opcode::i32_eq || opcode == rt::Opcode::i32_ne) &&
      function_.constant_bits(function_.operand(condition, 1)) == 0) {
    return {of(function_.operand(condition, 0)), opcode == rt::Opcode::i32_eq};
  }
  return {condition, false};
}

void ValueNumbers::assume(Value condition, bool holds, BlockId block) {
  if (const Test test = test_of(condition); facts_.contains(test.value)) {
    facts_[test.value].assumed_in[holds != test.is_negated ? 1 : 0] = block;
  }
}

std::optional<bool> ValueNumbers::decide(Value condition, BlockId block) const {
  const Test test = test_of(condition);
  if (!facts_.contains(test.value)) {
    return std::nullopt;
  }
  for (const bool is_set : {false, true}) {
    const BlockId since = facts_[test.value].assumed_in[is_set ? 1 : 0];
    if (since != no_block && dominators_.dominates(since, block)) {
      return is_set != test.is_negated;
    }
  }
  return std::nullopt;
}

}  // namespace backstop::jit::opt
