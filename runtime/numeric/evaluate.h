// The scalar semantics of numeric.h, for an opcode that is known only at run time.

#pragma once

#include <cstdint>
#include <optional>

#include "runtime/module/opcode.h"

namespace backstop::rt {

// Operands and result are bit patterns, zero-extended to 64 bits; a unary operation ignores `b`.
// There is no result if the operation traps, or if `opcode` is no scalar numeric operation.
std::optional<uint64_t> evaluate_scalar(Opcode opcode, uint64_t a, uint64_t b);

}  // namespace backstop::rt
