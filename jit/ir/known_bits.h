// What the definition of an integer alone says about its bits.
#pragma once

#include <cstdint>

#include "jit/ir/function.h"

namespace backstop::jit::ir {

// The bits that are not known to be clear, and so also an upper bound.
uint64_t possible_bits(const Function& function, Value value);

}  // namespace backstop::jit::ir
