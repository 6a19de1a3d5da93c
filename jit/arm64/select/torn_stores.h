// Finds the stores that could be torn by a fault.
//
// A store that begins in a guest's memory and ends in its guard must trap with nothing written. On
// AArch64 one that is not aligned may be made in pieces, and the first may be written before the
// second faults. So the same bytes are loaded first, unless the store is known to be aligned, or an
// earlier access with the same index has reached as far: a memory never shrinks.
// The WebAssembly design repository discusses this as "Partially out-of-bound writes".
#pragma once

#include "jit/ir/function.h"

namespace backstop::jit::arm64 {

// Sorted.
List<ir::Value> find_stores_that_may_tear(const ir::Function& function);

}  // namespace backstop::jit::arm64
