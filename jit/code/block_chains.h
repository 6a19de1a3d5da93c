// Reorders the blocks of a function that has a profile, so that the usual way falls through.
//
// This is Pettis and Hansen's method. Each block begins as a chain of its own, and edges join the
// end of one chain to the start of another, the most frequent first. A loop's back edge may be
// among them, which rotates the loop. Chains then keep their order, but the rarely run ones go
// last.
#pragma once

#include "jit/code/block_layout.h"

namespace backstop::jit {

void chain_blocks(const ir::Function& graph, BlockLayout& layout);

}  // namespace backstop::jit
