// Validates function bodies, on several threads when there is much code, and records in each
// Function what was found.
#pragma once

#include <span>

#include "runtime/module/module.h"

namespace backstop::rt {

// Other functions keep their facts. Throws the ModuleError of the first bad one of `functions`.
void validate_code(Module& module, std::span<const FunctionIndex> functions);

}  // namespace backstop::rt
