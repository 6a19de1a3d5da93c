#include "jit/ir/dominators.h"

namespace backstop::jit::ir {
namespace {

// In a reducible graph back edges do not affect dominance, so one pass in block order suffices.
IndexList<BlockId, BlockId> immediate_dominators(const Function& function) {
  IndexList<BlockId, BlockId> dominators(function.blocks.size(), entry_block);
  for (const BlockId id : function.blocks.indices()) {
    const List<BlockId>& predecessors = function.blocks[id].predecessors;
    BlockId common = no_block;
    // Latest first: a long chain of branches to one label is then climbed only once.
    for (auto next = predecessors.rbegin(); next != predecessors.rend(); ++next) {
      BlockId other = *next;
      if (other >= id) {
        continue;
      }
      if (common == no_block) {
        common = other;
      }
      while (common != other) {
        BlockId& later = common > other ? common : other;
        later = dominators[later];
      }
    }
    if (common != no_block) {
      dominators[id] = common;
    }
  }
  return dominators;
}

}  // namespace

Dominators::Dominators(const Function& function)
    : parents_(immediate_dominators(function)), subtrees_(function.blocks.size()) {
  for (uint32_t number = subtrees_.size(); number-- > 1;) {
    subtrees_[parents_[BlockId{number}]].size += subtrees_[BlockId{number}].size;
  }
  IndexList<BlockId, uint32_t> used(subtrees_.size(), 1);
  for (uint32_t number = 1; number < subtrees_.size(); ++number) {
    const BlockId parent = parents_[BlockId{number}];
    subtrees_[BlockId{number}].first = subtrees_[parent].first + used[parent];
    used[parent] += subtrees_[BlockId{number}].size;
  }
}

}  // namespace backstop::jit::ir
