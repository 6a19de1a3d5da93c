// The instructions that the interpreter leaves to the runtime, behind one signature.

#pragma once

#include <cstdint>

#include "runtime/exec/operations.h"
#include "runtime/module/opcode.h"

namespace backstop::interp {

// The instruction's operands lie in order from `operands`. The indices are its immediates. One that
// has two results leaves them in place of its first operands.
using RuntimeCall = rt::OperationResult (*)(rt::Instance& instance, rt::Slot* operands,
                                            uint32_t first_index, uint32_t second_index);

struct RuntimeInstruction {
  RuntimeCall call = nullptr;
  uint32_t operand_count = 0;  // Without one for each field of `struct.new` or `array.new_fixed`.
  bool has_result = false;
  bool has_two_results = false;
};

// `call` is null for an opcode that the interpreter runs itself.
RuntimeInstruction runtime_instruction(rt::Opcode opcode);

}  // namespace backstop::interp
