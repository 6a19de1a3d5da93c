// Turns placed segments into spill slots, operand locations and moves.
//
// A value never changes, so once stored it stays valid in its slot. It is stored either once, where
// it is defined, or wherever it leaves a register, whichever runs less often.
#pragma once

#include "jit/regalloc/allocator.h"
#include "jit/regalloc/bundles.h"

namespace backstop::jit::regalloc {

Allocation resolve(MachineFunction& function, const RegisterFile& registers, const CodeMap& map,
                   const Liveness& liveness, const Bundles& bundles,
                   const IndexList<SegmentId, Segment>& segments);

}  // namespace backstop::jit::regalloc
