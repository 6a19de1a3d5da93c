// Chooses among the registers that are free, so that as few moves as possible are needed.
#pragma once

#include "jit/regalloc/bundles.h"
#include "jit/regalloc/occupancy.h"

namespace backstop::jit::regalloc {

// A push and a pop, less something because later values use the register for nothing.
inline constexpr float new_callee_saved_cost = 1.5F;

class Chooser {
 public:
  Chooser(const MachineFunction& function, const CodeMap& map, const Bundles& bundles,
          const Occupancy& occupancy)
      : function_(function), map_(map), bundles_(bundles), occupancy_(occupancy) {}

  // Both give no_register if no candidate is free. `order` breaks ties. The registers in `unsaved`
  // are callee-saved, and nothing uses them yet.
  Register for_segment(const Segment& segment, Footprint footprint, std::span<const Register> order,
                       RegisterSet candidates, RegisterSet unsaved) const;
  // For a local value, which lies within two patches. The second may be empty.
  Register for_local(const Lifetime& lifetime, const Range& range, Patch head, Patch tail,
                     std::span<const Register> order, RegisterSet candidates) const;

 private:
  RegisterSet wishes(OperandId id, InstructionId instruction) const;

  const MachineFunction& function_;
  const CodeMap& map_;
  const Bundles& bundles_;
  const Occupancy& occupancy_;
};

}  // namespace backstop::jit::regalloc
