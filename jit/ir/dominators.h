// The dominator tree of an ordered function.
#pragma once

#include "jit/ir/function.h"

namespace backstop::jit::ir {

// Each block's immediate dominator. The entry block is its own.
IndexVector<BlockId, BlockId> immediate_dominators(const Function& function);

}  // namespace backstop::jit::ir
