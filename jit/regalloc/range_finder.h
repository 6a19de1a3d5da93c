// Finds where values are live, for 64 of them at a time: each is a bit in a word for each block.
//
// The graph is reducible and in SSA form, so two sweeps are enough. One goes backwards and ignores
// back edges. The other goes forwards, and makes whatever is live at a loop's header live in all of
// the loop; a range begins or ends wherever a bit changes. Values that are defined close together
// share a word, so both sweeps cover only a part of a large function.
#pragma once

#include <span>

#include "jit/regalloc/liveness.h"

namespace backstop::jit::regalloc {

// Sets the ranges of `values`, which have their uses and are in the order of their definitions.
void find_ranges(const MachineFunction& function, const CodeMap& map,
                 std::span<const VirtualRegister> values,
                 IndexList<VirtualRegister, Lifetime>& lifetimes);

}  // namespace backstop::jit::regalloc
