// Builds the IR of a validated Wasm function, with small callees inlined.
#pragma once

#include <cstdint>
#include <optional>

#include "jit/ir/function.h"
#include "runtime/exec/tier.h"
#include "runtime/module/module.h"

namespace backstop::jit::ir {

// Between compiled functions, this many argument slots travel in registers, and one result slot.
// The others keep their places in Context::transfer. No argument is ever on the stack, so a tail
// call is a jump, whatever the two signatures.
inline constexpr uint32_t register_argument_slots = 6;
inline constexpr uint32_t register_result_slots = 1;

struct Source {
  const rt::Module& module;
  rt::FunctionIndex function;
  // For on-stack replacement: the `loop` at which the function is entered (runtime/exec/tier.h).
  std::optional<rt::CodeOffset> loop;
  rt::CodeOptions options;
  bool may_inline = true;
};

// The result still reads and writes variables.
void translate(const Source& source, Function& function);

}  // namespace backstop::jit::ir
