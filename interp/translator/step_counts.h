// How often each step runs, for choosing which steps to fuse (bench/fusion.py).
//
// With BACKSTOP_STEP_COUNTS=FILE in the environment, the process writes FILE as it exits. Each line
// has a count and a shape, in the order of the code. A blank line parts steps that cannot be fused.

#pragma once

namespace backstop::interp {

struct StepList;

// Puts a count_step before each step, if the environment asks for that.
void add_step_counters(StepList& list);

}  // namespace backstop::interp
