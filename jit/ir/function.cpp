#include "jit/ir/function.h"

#include <algorithm>
#include <utility>

namespace backstop::jit::ir {

void Function::reserve_for(size_t wasm_bytes) {
  constexpr uint32_t usual_bytes_per_block = 8;
  constexpr uint32_t usual_nodes_per_block = 5;
  constexpr uint32_t least_size = 64;
  const auto size = static_cast<uint32_t>(least_size + wasm_bytes);
  nodes.reserve(size * usual_nodes_per_block / usual_bytes_per_block);
  operands_.reserve(size);
  blocks.reserve(size / usual_bytes_per_block);
}

Value Function::constant(Type type, uint64_t bits) {
  const bool is_narrow = type == Type::i32 || type == Type::f32;
  bits = is_narrow ? bits & UINT32_MAX : bits;
  // Offsets and sizes are mostly multiples of four, which a prime spreads.
  Value& recent = recent_constants_[(bits + raw(type)) % recent_constants_.size()];
  if (!nodes.contains(recent) || nodes[recent].op != Op::constant || nodes[recent].type != type ||
      nodes[recent].immediate != bits) {
    recent = add({.op = Op::constant, .type = type, .immediate = bits});
  }
  return recent;
}

Value Function::vector_constant(VectorBits bits) {
  vectors.push_back(bits);
  return add({.op = Op::constant, .type = Type::v128, .immediate = vectors.size() - 1});
}

Value Function::zero(Type type) {
  return type == Type::v128 ? vector_constant({}) : constant(type, 0);
}

void Function::set_operands(Value value, std::span<const Value> operands) {
  Node& node = nodes[value];
  if (operands.size() > node.operand_count) {
    node.first_operand = operands_.size();
    operands_.resize(operands_.size() + static_cast<uint32_t>(operands.size()), no_value);
  }
  node.operand_count = static_cast<uint32_t>(operands.size());
  std::copy(operands.begin(), operands.end(), operands_.begin() + node.first_operand);
}

void Function::keep_predecessors(Block& block, const List<bool>& keep) {
  const auto compact = [&](auto elements) {
    uint32_t kept = 0;
    for (size_t position = 0; position < elements.size(); ++position) {
      if (keep[position]) {
        elements[kept++] = elements[position];
      }
    }
    return kept;
  };
  for (const Value phi : block.phis) {
    nodes[phi].operand_count = compact(operands(phi));
  }
  block.predecessors.resize(compact(std::span{block.predecessors}));
}

void Function::reorder(std::span<const BlockId> order) {
  // One pass finds what is reachable, since a back edge cannot be the only way into a block.
  IndexList<BlockId, uint32_t> incoming(blocks.size());
  const auto is_reached = [&](BlockId id) { return id == entry_block || incoming[id] != 0; };
  List<BlockId> reached;
  reached.reserve(order.size());
  for (const BlockId id : order) {
    if (is_reached(id)) {
      reached.push_back(id);
      for (const BlockId successor : blocks[id].successors) {
        ++incoming[successor];
      }
    }
  }

  List<bool> keep;
  for (const BlockId id : reached) {
    Block& block = blocks[id];
    if (incoming[id] == block.predecessors.size()) {
      continue;
    }
    keep.clear();
    for (const BlockId predecessor : block.predecessors) {
      const List<BlockId>& targets = blocks[predecessor].successors;
      // Only a block that now ends in a jump can have dropped an edge.
      keep.push_back(is_reached(predecessor) &&
                     (targets.size() > 1 || (targets.size() == 1 && targets.front() == id)));
    }
    keep_predecessors(block, keep);
  }
  renumber(reached);
}

void Function::renumber(std::span<const BlockId> order) {
  IndexList<BlockId, BlockId> numbers(blocks.size());
  IndexList<BlockId, Block> ordered;
  ordered.reserve(static_cast<uint32_t>(order.size()));
  for (const BlockId id : order) {
    numbers[id] = ordered.append(std::move(blocks[id]));
  }
  for (Block& block : ordered) {
    for (BlockId& predecessor : block.predecessors) {
      predecessor = numbers[predecessor];
    }
    for (BlockId& successor : block.successors) {
      successor = numbers[successor];
    }
  }
  blocks = std::move(ordered);
}

void Function::remove_unreachable_blocks() {
  List<BlockId> order;
  order.reserve(blocks.size());
  for (const BlockId id : blocks.indices()) {
    order.push_back(id);
  }
  reorder(order);
}

}  // namespace backstop::jit::ir
