// Brings the step of a Wasm opcode into a form that is shared with others, or that is quicker.

#pragma once

#include "interp/translator/step.h"

namespace backstop::interp {

// `step` has all its operands. If it is a branch, that is taken on true.
void generalise(Step& step);

// For an i8x16.shuffle that has its selectors: moves whole words if it can.
void specialise_shuffle(Step& step);

}  // namespace backstop::interp
