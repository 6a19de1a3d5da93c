// Proves an allocation right, knowing nothing of how it was made: it follows which values each
// location holds along every path, and requires each operand to find its own.
#pragma once

#include "jit/regalloc/allocator.h"

namespace backstop::jit::regalloc {

// Throws std::logic_error that names the first operand in the wrong place.
void check(const MachineFunction& function, const RegisterFile& registers,
           const Allocation& allocation);

}  // namespace backstop::jit::regalloc
