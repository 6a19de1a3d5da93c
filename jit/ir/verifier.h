// Checks the invariants of function.h and node.h, for tests and for Options::check.
#pragma once

#include "jit/ir/function.h"

namespace backstop::jit::ir {

// Throws std::logic_error that names the first broken rule. The function must be ordered.
void verify(const Function& function);

}  // namespace backstop::jit::ir
