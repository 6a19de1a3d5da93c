// A function in the IR: a control-flow graph of nodes, in SSA form once variables are promoted.
//
// The graph is reducible and has no two edges between the same blocks. After `reorder`, every
// block is reachable and blocks are numbered so that only a loop's back edges lead to a lower or
// equal number; those come last among a header's predecessors. Passes visit nodes and blocks by
// number, so their output depends on nothing but the module and its profiles.
#pragma once

#include <array>
#include <cstdint>

#include <optional>
#include <span>

#include "jit/ir/arena.h"
#include "jit/ir/effects.h"
#include "jit/ir/node.h"
#include "jit/ir/work_budget.h"
#include "runtime/module/indices.h"

namespace backstop::jit {

using rt::raw;

}  // namespace backstop::jit

namespace backstop::jit::ir {

// A Wasm instruction, and the call through which its function was inlined.
struct Site {
  rt::CodeOffset offset;
  SiteId inlined_at = no_site;
  bool is_substitute = false;
};

// Loop 0 stands for the function itself.
inline constexpr LoopId function_body{0};

struct Loop {
  BlockId header = entry_block;
  LoopId parent = function_body;
  uint32_t depth = 0;
  bool is_innermost = true;
};

inline constexpr uint32_t not_counted = UINT32_MAX;

struct Block {
  List<Value> phis;
  List<Value> nodes;  // The last is the terminator.
  List<BlockId> predecessors;
  List<BlockId> successors;

  bool is_cold = false;  // Runs only after an exception, or before a trap or one.
  bool is_edge = false;  // Made to split a critical edge.
  LoopId loop = function_body;
  float frequency = 1;                 // Estimated runs for each run of the function.
  uint32_t first_count = not_counted;  // In Function::counts.

  Value terminator() const { return nodes.back(); }
};

using VectorBits = std::array<uint64_t, 2>;

class Function {
 public:
  IndexList<Value, Node> nodes;
  IndexList<BlockId, Block> blocks;
  IndexList<Variable, Type> variables;
  IndexList<SiteId, Site> sites;
  IndexList<LoopId, Loop> loops;
  uint32_t loop_depth = 0;   // The greatest.
  uint32_t frame_bytes = 0;  // For variables that stay in memory.
  bool is_loop_entry = false;
  bool keeps_frame_pointer = false;
  bool is_profiled = false;
  bool has_several_memories = false;  // Two of them may then be one.
  uint64_t most_pages = UINT32_MAX;   // That memory 0 can come to have.
  List<VectorBits> vectors;
  // Each entry is a position among the successors of the block that jumps through the table.
  List<List<uint32_t>> jump_tables;
  // From the profile: for a block that branches, how often it went to each successor. For one that
  // jumps into a loop, how often it did, and how many iterations followed.
  List<uint32_t> counts;
  // Analyses spend it too.
  mutable WorkBudget budget;

  void reserve_for(size_t wasm_bytes);

  // Makes a node without placing it in a block. References to nodes and operands do not survive.
  // In line, the node is built in its place. Copying it there would stall on its narrow members.
  [[gnu::always_inline]] Value add(Node node, std::span<const Value> operands = {}) {
    node.first_operand = add_operands(operands);
    node.operand_count = static_cast<uint32_t>(operands.size());
    return nodes.append(node);
  }
  Value constant(Type type, uint64_t bits);
  Value vector_constant(VectorBits bits);
  Value zero(Type type);

  std::span<Value> operands(Value value) {
    return {operands_.begin() + nodes[value].first_operand, nodes[value].operand_count};
  }
  std::span<const Value> operands(Value value) const {
    return {operands_.begin() + nodes[value].first_operand, nodes[value].operand_count};
  }
  Value operand(Value value, uint32_t position) const {
    return operands_[nodes[value].first_operand + position];
  }
  void set_operands(Value value, std::span<const Value> operands);

  // The bits of a scalar constant.
  std::optional<uint64_t> constant_bits(Value value) const {
    const Node& node = nodes[value];
    if (node.op != Op::constant || node.type == Type::v128) {
      return std::nullopt;
    }
    return node.immediate;
  }

  BlockId add_block() { return blocks.append({}); }

  // Keeps those blocks of `order` that are reachable, and numbers them in that order. An edge
  // exists while its source lists it: a pass removes one by dropping the successor alone.
  void reorder(std::span<const BlockId> order);
  void remove_unreachable_blocks();
  // The same for an order of which every block is reachable, and has lost no predecessor.
  void renumber(std::span<const BlockId> order);

 private:
  static constexpr size_t constant_table_size = 127;

  uint32_t add_operands(std::span<const Value> operands) {
    budget.spend(WorkBudget::node_cost * (1 + operands.size()));
    const auto first = operands_.size();
    for (const Value operand : operands) {
      operands_.append(operand);
    }
    return first;
  }
  void keep_predecessors(Block& block, const List<bool>& keep);

  Buffer<Value> operands_;
  // A hash table that forgets on collision, so that common constants share a node.
  std::array<Value, constant_table_size> recent_constants_{};
};

}  // namespace backstop::jit::ir
