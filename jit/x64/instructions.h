// x86-64 instructions over virtual registers: what selection produces and the emitter encodes.
//
// Each has a twin of the same number in the MachineFunction, whose operands are its result and
// then the virtual registers of its arguments, in order. Flags may be live from one instruction to
// the next, since the allocator's moves leave them alone.
#pragma once

#include <cstdint>

#include "jit/x64/asmjit.h"
#include "jit/x64/registers.h"

namespace backstop::jit::x64 {

namespace Inst = asmjit::x86::Inst;  // NOLINT(readability-identifier-naming): asmjit's name.

using Condition = asmjit::x86::CondCode;
using Mnemonic = Inst::Id;
using regalloc::VirtualRegister;

// These stand where a virtual register can, but the allocator never sees them.
inline constexpr VirtualRegister pinned_instance{UINT32_MAX - 1};
inline constexpr VirtualRegister pinned_memory_base{UINT32_MAX - 2};
inline constexpr VirtualRegister pinned_frame_base{UINT32_MAX - 3};
constexpr bool is_allocated(VirtualRegister value) {
  return value < pinned_frame_base;
}

struct Argument {
  enum class Kind : uint8_t { value, memory, immediate, constant };

  Kind kind = Kind::value;
  uint8_t size = 0;  // In bytes.
  uint8_t shift = 0;
  bool needs_register = true;
  Register destination = regalloc::no_register;  // Where a call or return wants it.
  // The value, or the base of an address.
  VirtualRegister base = regalloc::no_virtual_register;
  VirtualRegister index = regalloc::no_virtual_register;
  // An access that may fault.
  ir::SiteId site = ir::no_site;
  // An immediate, a displacement, or a position in Selection::constants.
  int64_t number = 0;
};

enum class Form : uint8_t {
  plain,  // mnemonic [result], arguments...
  // result = first argument; mnemonic result, other arguments...
  destructive,
  commutative,  // The same, but the two may change places.
  copy,
  constant,
  type_address,
  set_condition,
  select,  // If false, if true.
  // mnemonic second argument, with the first in rax. The result is rax or rdx, as `immediate` says.
  widening,
  truncate,  // Saturating and signed.
  // An address and one or two values. `immediate` is the rt::Atomic, and the old value comes in
  // rax. `mnemonic` is what combines it with the first value.
  atomic,
  fence,
  trap_if,  // The subject, if it has one.
  poll,
  burn_fuel,
  leave_frame,
  enter,  // Defines the parameters.
  call,   // Of any kind; `op` says which, and `immediate` whom.
  exit,   // A terminator; `op` says which.
};

struct Instruction {
  Form form = Form::plain;
  ir::Op op = ir::Op::numeric;
  Condition condition = Condition::kEqual;
  bool propagates = false;
  uint8_t result_size = 0;  // 0 if there is no result.
  uint8_t argument_count = 0;
  Mnemonic mnemonic = Inst::kIdNone;
  uint32_t first_argument = 0;
  ir::SiteId site = ir::no_site;
  uint64_t immediate = 0;
};

struct Selection {
  explicit Selection(const ir::Function& function) : machine(function) {}

  regalloc::MachineFunction machine;
  IndexList<regalloc::InstructionId, Instruction> instructions;
  List<Argument> arguments;
  List<ir::VectorBits> constants;
};

// The function must have no critical edges.
Selection select_instructions(const ir::Function& function);

}  // namespace backstop::jit::x64
