// Lets steps read from an accumulator what an earlier step has left there, which is quicker than
// reading back the slot. Where nothing else reads the slot, the earlier step may leave it out.

#pragma once

#include "interp/translator/step.h"

namespace backstop::interp {

// Targets must be marked. Afterwards no step may be moved, and no branch may get a new target.
void use_accumulators(StepList& list);

}  // namespace backstop::interp
