// AArch64 instructions over virtual registers: what selection produces and the emitter encodes.
// Making a constant or an address leaves the flags alone.
#pragma once

#include <cstdint>

#include "jit/arm64/assembler.h"
#include "jit/backend/selection.h"

namespace backstop::jit::arm64 {

using Condition = asmjit::arm::CondCode;
using Modifier = asmjit::arm::ShiftOp;
using regalloc::VirtualRegister;

struct Argument {
  enum class Kind : uint8_t {
    value,
    zero,     // The zero register.
    memory,   // base + (index << shift) + number
    pointer,  // The same, for an instruction that takes its address in one register.
    immediate,
    modifier,   // Shifts or extends the argument before it; `number` is the count.
    condition,  // `number` is the Condition.
  };

  Kind kind = Kind::value;
  uint8_t size = 0;  // Of an access, in bytes.
  uint8_t shift = 0;
  Shape shape = Shape::none;
  uint8_t lane = no_lane;
  bool needs_register = true;
  Register destination = regalloc::no_register;  // Where a call or return wants it.
  Modifier modifier = Modifier::kLSL;
  // The value, or the base of an address.
  VirtualRegister base = regalloc::no_virtual_register;
  VirtualRegister index = regalloc::no_virtual_register;
  ir::SiteId site = ir::no_site;  // Of an access that may fault.
  int64_t number = 0;
};

enum class Form : uint8_t {
  plain,         // mnemonic [result], arguments...
  accumulate,    // result = first argument; mnemonic result, other arguments...
  probed_store,  // Plain, after a load from the same address (select/torn_stores.h).
  copy,
  constant,  // `immediate`; for a vector register, zero.
  literal,   // From position `immediate` of Selection::constants.
  type_address,
  // A pointer and one or two values. `immediate` is the rt::Atomic, and the result the old value.
  atomic,
  fence,
  trap_if,  // What is tested, if it is no flag; then the subject, if it has one.
  poll,
  burn_fuel,
  leave_frame,
  enter,  // Defines the parameters.
  call,   // Of any kind; `op` says which, and `immediate` whom.
  exit,   // A terminator; `op` says which.
};

// What a branch or a trap_if looks at. The last two compare with zero, for kEQ or kNE.
enum class Tests : uint8_t { flags, whole_register, one_bit };

struct Instruction {
  Form form = Form::plain;
  ir::Op op = ir::Op::numeric;
  Condition condition = Condition::kAL;
  Tests tests = Tests::flags;
  uint8_t tested_bit = 0;
  bool propagates = false;
  bool has_result = false;
  Shape result_shape = Shape::none;
  uint8_t result_lane = no_lane;
  uint8_t argument_count = 0;
  Mnemonic mnemonic = Inst::kIdNone;
  uint32_t first_argument = 0;
  ir::SiteId site = ir::no_site;
  uint64_t immediate = 0;
};

struct Processor {
  using Instruction = arm64::Instruction;
  using Argument = arm64::Argument;
  using Assembler = arm64::Assembler;

  static constexpr const regalloc::RegisterFile& registers = register_file;
  static constexpr auto argument_register = arm64::argument_register;
  static constexpr auto result_register = arm64::result_register;
  static constexpr Mnemonic call = Inst::kIdBl;
  static constexpr Mnemonic jump = Inst::kIdB;
  static constexpr Condition threw = Condition::kCS;
};

inline constexpr BySize unsigned_loads{Inst::kIdLdrb, Inst::kIdLdrh, Inst::kIdLdr};

using Selection = backend::Selection<Processor>;

// The function must have no critical edges.
Selection select_instructions(const ir::Function& function);

// Whether the processor has the atomic instructions of ARMv8.1, the Large System Extensions.
bool has_lse();

}  // namespace backstop::jit::arm64
