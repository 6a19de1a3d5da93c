// Register allocation by priority, with eviction and splitting.
//
// Values that a phi joins are coalesced into bundles (bundles.h). A bundle is allocated as one
// segment if it can be; otherwise it evicts lighter segments, or is split (splitter.h) around
// loops, calls and other segments, where block frequencies say that the moves are cheapest. Unlike
// a scan in code order, this treats the hundred arms of a guest interpreter's dispatch loop alike.
// Local values (liveness.h) then take what is free, and compete only if nothing is. Last, moves
// join the pieces (resolver.h).
#pragma once

#include <cstdint>
#include <span>

#include "jit/regalloc/machine_function.h"
#include "jit/regalloc/moves.h"

namespace backstop::jit::regalloc {

struct Allocation {
  List<Move> moves;
  // For each instruction, and one past the last: where the moves before it begin.
  Buffer<uint32_t> first_move;
  uint32_t spill_bytes = 0;
  RegisterSet used_registers = 0;

  std::span<const Move> moves_before(InstructionId id) const {
    return {moves.data() + first_move[raw(id)], moves.data() + first_move[raw(id) + 1]};
  }
};

// Also sets every Operand::location.
Allocation allocate(MachineFunction& function, const RegisterFile& registers);

}  // namespace backstop::jit::regalloc
