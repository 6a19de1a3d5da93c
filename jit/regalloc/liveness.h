// The live ranges and uses of each virtual register.
#pragma once

#include <span>

#include "jit/ir/buckets.h"
#include "jit/regalloc/segment.h"

namespace backstop::jit::regalloc {

struct Lifetime {
  BlockId defining_block = ir::no_block;
  Position defined_at = 0;  // For a phi, the start of its block.
  std::span<const Range> ranges;
};

struct Liveness {
  IndexList<VirtualRegister, Lifetime> lifetimes;
  Buckets<VirtualRegister, Use> uses;  // The definition first.
};

// Takes time in proportion to the ranges that it finds.
Liveness find_liveness(const MachineFunction& function);

}  // namespace backstop::jit::regalloc
