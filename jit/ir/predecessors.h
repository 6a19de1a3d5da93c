// Every block's predecessors in one array, for walks that visit a block once for each live value.
#pragma once

#include "jit/ir/buckets.h"
#include "jit/ir/function.h"

namespace backstop::jit::ir {

using Predecessors = Buckets<BlockId, BlockId>;

inline Predecessors flat_predecessors(const Function& function) {
  Predecessors predecessors;
  predecessors.reserve(size_t{2} * function.blocks.size());
  for (const BlockId id : function.blocks.indices()) {
    for (const BlockId predecessor : function.blocks[id].predecessors) {
      predecessors.add(id, predecessor);
    }
  }
  predecessors.seal(function.blocks.size());
  return predecessors;
}

}  // namespace backstop::jit::ir
