// x86-64 instructions over virtual registers: what selection produces and the emitter encodes.
#pragma once

#include <asmjit/x86.h>

#include <cstdint>

#include "jit/backend/asmjit.h"
#include "jit/backend/selection.h"
#include "jit/x64/registers.h"

namespace backstop::jit::x64 {

namespace Inst = asmjit::x86::Inst;  // NOLINT(readability-identifier-naming): asmjit's name.

using Condition = asmjit::x86::CondCode;
using Mnemonic = Inst::Id;
using regalloc::VirtualRegister;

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
  set_byte,  // The same, but the rest of the register may hold anything.
  select,    // If false, if true.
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
  bool has_result = false;
  uint8_t result_size = 0;
  uint8_t argument_count = 0;
  Mnemonic mnemonic = Inst::kIdNone;
  uint32_t first_argument = 0;
  ir::SiteId site = ir::no_site;
  uint64_t immediate = 0;
};

struct Processor {
  using Instruction = x64::Instruction;
  using Argument = x64::Argument;
  using Assembler = asmjit::x86::Assembler;

  static constexpr const regalloc::RegisterFile& registers = register_file;
  static constexpr auto argument_register = x64::argument_register;
  static constexpr auto result_register = x64::result_register;
  static constexpr Mnemonic call = Inst::kIdCall;
  static constexpr Mnemonic jump = Inst::kIdJmp;
  static constexpr Condition threw = Condition::kC;
};

using Selection = backend::Selection<Processor>;

// The function must have no critical edges.
Selection select_instructions(const ir::Function& function);

}  // namespace backstop::jit::x64
