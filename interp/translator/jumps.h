// Takes jumps and moves out of the paths that run, at the price of a few repeated steps.
//
// A jump ends an instruction, and so costs up to a dispatch. Structured control flow makes many:
// to a short tail that ends in another jump or a return, to the move that stores a block's result
// in a local, and to the test at the top of a loop.

#pragma once

#include "interp/translator/step.h"

namespace backstop::interp {

// Adds a bounded number of steps for each jump, and none to a huge function. No operand may be in
// an accumulator yet. It leaves the targets marked.
void shorten_jumps(StepList& list);

}  // namespace backstop::interp
