// Moves between locations, and how to make several at once.
#pragma once

#include <span>

#include "jit/regalloc/machine_function.h"

namespace backstop::jit::regalloc {

// Never changes the flags. From slot to slot it may use the scratch register of the other class.
struct Move {
  Location from;
  Location to;
  ir::Type type;
  bool is_swap = false;  // Of two general registers.
};

// Appends moves whose effect, one after another, is that of `parallel` all at once. The
// destinations are distinct. A cycle of general registers needs no scratch register.
void sequence_moves(std::span<Move> parallel, const RegisterFile& registers, List<Move>& sequence);

}  // namespace backstop::jit::regalloc
