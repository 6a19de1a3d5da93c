// Variables that stay in memory instead of becoming SSA values.
#pragma once

#include <span>

#include "jit/ir/function.h"

namespace backstop::jit::opt {

struct FrameVariable {
  ir::Variable variable;
  bool may_be_read_first;
};

// Turns each access to these variables into a load or store in the function's frame.
void keep_in_frame(ir::Function& function, std::span<const FrameVariable> variables);

}  // namespace backstop::jit::opt
