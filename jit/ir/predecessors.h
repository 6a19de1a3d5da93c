// Every block's predecessors in one array, for walks that visit a block once for each live value.
#pragma once

#include "jit/ir/buckets.h"
#include "jit/ir/function.h"

namespace backstop::jit::ir {

using Predecessors = Buckets<BlockId, BlockId>;

inline Predecessors flat_predecessors(const Function& function) {
  Predecessors predecessors;
  predecessors.reserve_buckets(function.blocks.size(), 2 * function.blocks.size());
  for (const Block& block : function.blocks) {
    predecessors.append_bucket(block.predecessors);
  }
  return predecessors;
}

}  // namespace backstop::jit::ir
