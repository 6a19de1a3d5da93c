// A function after instruction selection, as the register allocator sees it: instructions that are
// only lists of operands, over the control-flow graph of the IR.
//
// Virtual registers are in SSA form, and the graph has no critical edges. No operand is bound to a
// particular register: an instruction that needs one, such as a call, lists a hint and what it
// clobbers, and the target moves its operands into place.
#pragma once

#include <bit>
#include <compare>
#include <cstdint>
#include <ranges>
#include <span>

#include "jit/ir/function.h"
#include "jit/ir/predecessors.h"

namespace backstop::jit::regalloc {

using ir::BlockId;

enum class VirtualRegister : uint32_t {};
enum class InstructionId : uint32_t {};
enum class OperandId : uint32_t {};
inline constexpr VirtualRegister no_virtual_register{UINT32_MAX};

// General and vector registers share one numbering.
enum class Register : uint8_t {};
inline constexpr uint32_t register_count = 64;
inline constexpr Register no_register{UINT8_MAX};

using RegisterSet = uint64_t;
constexpr RegisterSet bit(Register reg) {
  return RegisterSet{1} << raw(reg);
}
constexpr Register lowest(RegisterSet set) {
  return static_cast<Register>(std::countr_zero(set));
}

struct RegisterClass {
  std::span<const Register> order;  // The allocatable ones, most preferred first.
  Register scratch;                 // Never allocated.

  constexpr RegisterSet all() const {
    RegisterSet set = 0;
    for (const Register reg : order) {
      set |= bit(reg);
    }
    return set;
  }
};

struct RegisterFile {
  RegisterClass general;
  RegisterClass vector;
  RegisterSet callee_saved;

  const RegisterClass& of(ir::Type type) const { return is_integer(type) ? general : vector; }
};

// A register, or a spill slot at a byte offset from the stack pointer.
class Location {
 public:
  constexpr Location() = default;
  constexpr Location(Register reg) : bits_(reg == no_register ? nowhere : raw(reg)) {}
  static constexpr Location slot(uint32_t offset) {
    Location location;
    location.bits_ = register_count + offset;
    return location;
  }

  constexpr bool is_register() const { return bits_ < register_count; }
  constexpr bool is_slot() const { return !is_register() && bits_ != nowhere; }
  constexpr Register reg() const { return static_cast<Register>(bits_); }
  constexpr uint32_t offset() const { return bits_ - register_count; }

  constexpr auto operator<=>(const Location&) const = default;

 private:
  static constexpr uint32_t nowhere = UINT32_MAX;

  uint32_t bits_ = nowhere;
};

enum class Role : uint8_t {
  use,       // Read before anything is clobbered or written.
  late_use,  // Kept apart from the clobbers and the results. No plain use follows one.
  def,
};

struct Operand {
  VirtualRegister value;
  Role role = Role::use;
  bool needs_register = true;
  // This use and the instruction's result, its first operand, save a move by sharing a register.
  bool is_tied = false;
  Register hint = no_register;
  Location location{};  // Set by the allocator.
};

struct Instruction {
  OperandId first_operand{};
  uint8_t operand_count = 0;
  bool is_call = false;  // Clobbers every register that is not callee-saved.
  RegisterSet clobbers = 0;
};

struct Phi {
  VirtualRegister result;
  uint32_t first_input;  // In MachineFunction::phi_inputs, which has one for each predecessor.
};

// Blocks hold consecutive instructions, in block order. The last defines nothing.
struct MachineBlock {
  InstructionId first{};
  InstructionId last{};
  uint32_t first_phi = 0;
  uint32_t phi_count = 0;
  // Copies from the graph, to have them close at hand.
  float frequency = 0;
  ir::LoopId loop{};

  auto instructions() const {
    return std::views::iota(raw(first), raw(last) + 1) |
           std::views::transform([](uint32_t number) { return InstructionId{number}; });
  }
};

struct MachineFunction {
  explicit MachineFunction(const ir::Function& function)
      : graph(function),
        predecessors(ir::flat_predecessors(function)),
        blocks(function.blocks.size()) {
    for (const BlockId id : blocks.indices()) {
      blocks[id].frequency = graph.blocks[id].frequency;
      blocks[id].loop = graph.blocks[id].loop;
    }
  }

  const ir::Function& graph;
  ir::Predecessors predecessors;
  IndexList<BlockId, MachineBlock> blocks;
  IndexList<InstructionId, Instruction> instructions;
  IndexList<OperandId, Operand> operands;
  IndexList<VirtualRegister, ir::Type> types;
  List<Phi> phis;
  List<VirtualRegister> phi_inputs;

  std::span<const Operand> operands_of(InstructionId id) const {
    const Instruction& instruction = instructions[id];
    return {operands.begin() + raw(instruction.first_operand), instruction.operand_count};
  }
  std::span<const Phi> phis_of(BlockId id) const {
    return std::span{phis}.subspan(blocks[id].first_phi, blocks[id].phi_count);
  }
  VirtualRegister input(const Phi& phi, size_t edge) const {
    return phi_inputs[phi.first_input + edge];
  }
  float frequency(BlockId id) const { return blocks[id].frequency; }
};

}  // namespace backstop::jit::regalloc
