// Algebra on a single node whose operands are already folded.
#pragma once

#include "jit/ir/function.h"

namespace backstop::jit::opt {

// Returns a value that can replace the numeric node, or the node itself, perhaps rewritten.
ir::Value fold_numeric(ir::Function& function, ir::Value value);

}  // namespace backstop::jit::opt
