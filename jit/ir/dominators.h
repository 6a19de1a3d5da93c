// The dominator tree of an ordered function.
#pragma once

#include "jit/ir/function.h"

namespace backstop::jit::ir {

class Dominators {
 public:
  explicit Dominators(const Function& function);

  // The entry block is its own.
  BlockId immediate(BlockId block) const { return parents_[block]; }

  bool dominates(BlockId above, BlockId below) const {
    return subtrees_[below].first - subtrees_[above].first < subtrees_[above].size;
  }

 private:
  // The preorder numbers of the blocks that a block dominates.
  struct Subtree {
    uint32_t first = 0;
    uint32_t size = 1;
  };

  IndexList<BlockId, BlockId> parents_;
  IndexList<BlockId, Subtree> subtrees_;
};

}  // namespace backstop::jit::ir
