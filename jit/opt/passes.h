// The passes over the IR, in the order in which they run.
//
// Guests come from LLVM, which has done the classic optimisations. These clean up after
// translation and inlining, and gather what the register allocator needs. Those that only make code
// a little faster are kept for functions that have a profile, which are known to be hot.
#pragma once

#include "jit/ir/function.h"

namespace backstop::jit::opt {

// Runs all those below. With `verify`, checks the function after each.
void run_passes(ir::Function& function, bool verify);

// Replaces variables by SSA values, with phis only where a variable is live.
void promote_variables(ir::Function& function);

// Gives the processor's multiplier the 128-bit products that are spelled out in 32-bit halves.
void find_wide_products(ir::Function& function);

// Folds constants, identities, trivial phis and constant branches. Afterwards a constant operand
// is on the right where it can be, and a block with one predecessor has no phis.
void simplify(ir::Function& function);

// With a profile. Removes loads, checks and branches whose outcome is known from earlier ones.
void remove_repeats(ir::Function& function);

// With a profile. Moves a constant from an index into the displacement where the sum cannot wrap.
void fold_displacements(ir::Function& function);

void remove_dead_code(ir::Function& function);

// Gives every edge a place for moves: its source has one successor, or its target one predecessor.
void split_critical_edges(ir::Function& function);

// Gives a phi the value that a branch has just found equal to its constant input.
void reuse_tested_values(ir::Function& function);

// Sets Function::loops and Block::loop.
void find_loops(ir::Function& function);

// Sets Block::is_cold and Block::frequency. Needs the loops.
void estimate_frequencies(ir::Function& function);

// With a profile. Moves invariant nodes out of inner loops. Needs the frequencies.
void hoist_invariants(ir::Function& function);

}  // namespace backstop::jit::opt
