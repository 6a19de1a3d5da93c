// The order in which blocks are emitted, decided once their moves are known.
//
// LLVM has already ordered a guest's blocks, so that order stays. Cold blocks go to the end, blocks
// that only jump disappear, and moves on a forward edge get out of the way of the other edge.
#pragma once

#include <vector>

#include "jit/regalloc/allocator.h"

namespace backstop::jit {

struct BlockLayout {
  std::vector<ir::BlockId> order;
  // Where a jump to each block really goes.
  IndexVector<ir::BlockId, ir::BlockId> destinations;
};

BlockLayout lay_out_blocks(const regalloc::MachineFunction& function,
                           const regalloc::Allocation& allocation);

}  // namespace backstop::jit
