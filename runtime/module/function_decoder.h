// The one decoder of function bodies. It validates as it reads, and drives a visitor.
//
// A visitor sees only code that can run: after a branch, return, throw or `unreachable`, nothing
// until the else, catch, catch_all, delegate or end of the current block. The code after a block's
// end counts as able to run even if nothing leads there. The last instruction is the function's
// own `end`. While an instruction is visited, the stacks are as it leaves them.
#pragma once

#include <span>

#include "runtime/module/instruction.h"
#include "runtime/module/module.h"
#include "runtime/unwind/control_stack.h"

namespace backstop::rt {

template <typename Visitor>
concept InstructionVisitor = requires(Visitor visitor, const Instruction& instruction) {
  visitor.visit(instruction);
};

class FunctionDecoder {
 public:
  // Reads the local declarations. This and `run` throw ModuleError, unless `module` is validated.
  FunctionDecoder(const Module& module, FunctionIndex function);

  template <InstructionVisitor Visitor>
  void run(Visitor& visitor) {
    while (const Instruction* instruction = next()) {
      visitor.visit(*instruction);
    }
  }

  // The next instruction that can run, or null past the last.
  const Instruction* next();

  // Parameters first.
  std::span<const ValueType> locals() const;
  // Bottom first.
  std::span<const ValueType> operands() const;
  const ControlStack& control() const;
};

}  // namespace backstop::rt
