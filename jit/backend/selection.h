// A function after instruction selection, in one processor's terms.
//
// Each instruction has a twin of the same number in the MachineFunction, whose operands are its
// result and then the virtual registers of its arguments, in order. Flags may be live from one
// instruction to the next, since the allocator's moves leave them alone.
//
// A `Processor` is a struct that gives the shared code these names:
//
//   Instruction, Argument   What is selected. The shared code uses the members that both have.
//   Assembler               asmjit's
//   registers               The RegisterFile
//   argument_register, result_register
//   call, jump              Mnemonics
//   threw                   The condition that holds after a call that has thrown
#pragma once

#include <cstdint>

#include "jit/regalloc/machine_function.h"

namespace backstop::jit::backend {

// A register with a fixed job can stand where a virtual one can, but the allocator never sees it.
inline constexpr uint32_t first_pinned = UINT32_MAX - regalloc::register_count;

constexpr regalloc::VirtualRegister pinned(regalloc::Register reg) {
  return regalloc::VirtualRegister{first_pinned + raw(reg)};
}
constexpr bool is_allocated(regalloc::VirtualRegister value) {
  return raw(value) < first_pinned;
}

template <typename Processor>
struct Selection {
  explicit Selection(const ir::Function& function) : machine(function) {}

  regalloc::MachineFunction machine;
  IndexList<regalloc::InstructionId, typename Processor::Instruction> instructions;
  Buffer<typename Processor::Argument> arguments;
  List<ir::VectorBits> constants;
};

}  // namespace backstop::jit::backend
