// How much inlining may add to a function. The bound is linear in its size.
#pragma once

#include <cstddef>
#include <cstdint>

namespace backstop::jit::ir {

// In bytes of Wasm.
uint32_t inlining_budget(size_t body_size);

}  // namespace backstop::jit::ir
