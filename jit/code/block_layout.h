// The order in which blocks are emitted, decided once their moves are known.
//
// LLVM has already ordered a guest's blocks, so that order stays unless a profile knows better
// (block_chains.h). Cold blocks go to the end, blocks
// that only jump disappear, and moves on a forward edge get out of the way of the other edge.
// A short way to a jump table is copied into the arms that lead back to it, so that each opcode of
// a guest's interpreter has its own indirect jump to predict.
#pragma once

#include "jit/regalloc/allocator.h"

namespace backstop::jit {

struct BlockLayout {
  List<ir::BlockId> order;
  // Where a jump to each block really goes.
  IndexList<ir::BlockId, ir::BlockId> destinations;
  // For a block that is worth emitting again in place of a jump to it: the block with which that
  // copy goes on, or itself if the copy ends there. Otherwise no_block.
  IndexList<ir::BlockId, ir::BlockId> copies;
  // For an inner loop that is worth aligning, the first of its usual blocks. Otherwise no_block.
  IndexList<ir::LoopId, ir::BlockId> loop_tops;
};

BlockLayout lay_out_blocks(const regalloc::MachineFunction& function,
                           const regalloc::Allocation& allocation);

}  // namespace backstop::jit
