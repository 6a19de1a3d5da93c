// Checks definitions against the imports that they are offered for.
#pragma once

#include <optional>
#include <span>

#include "runtime/module/module.h"
#include "runtime/store/entities.h"

namespace backstop::rt {

// Throws LinkError (instantiate.h) unless every import has a definition of a matching type.
void check_imports(const Module& module, std::span<const std::optional<External>> definitions);

}  // namespace backstop::rt
