// Validates function bodies, on several threads when there is much code, and records in each
// Function what was found.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/module/module.h"

namespace backstop::rt {

// Other functions keep their facts. Throws the ModuleError of the first bad one of `functions`.
void validate_code(Module& module, std::span<const FunctionIndex> functions);

// What that found in every function. It stands in for validating the same module again.
std::vector<uint8_t> encode_findings(const Module& module);
void restore_findings(Module& module, Bytes findings);

}  // namespace backstop::rt
