// Groups steps into the cheapest run of instructions that the catalogue allows. No instruction
// spans a branch target.

#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "interp/handlers/catalogue.h"
#include "interp/translator/step.h"

namespace backstop::interp {

// One instruction.
struct Fusion {
  Handler handler = nullptr;
  uint32_t step_count = 0;
  std::array<bool, max_fused_steps> writes_slot{};
};

// For each step, the instruction that is best to begin there.
std::vector<Fusion> fuse_steps(const StepList& list);

// A good one, for those steps only at which the instruction before ends.
std::vector<Fusion> fuse_steps_quickly(const StepList& list);

}  // namespace backstop::interp
