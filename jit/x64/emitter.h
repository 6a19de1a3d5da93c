// Encodes selected and allocated instructions.
//
// The code is: the checked entry, the prologue, the blocks in layout order, the paths that only
// traps and exceptions take, and last the constants and jump tables. Members are defined in
// this folder, a file for each family of instructions.
#pragma once

#include <map>
#include <span>

#include "jit/code/block_layout.h"
#include "jit/code/machine_code.h"
#include "jit/x64/assembler.h"
#include "jit/x64/instructions.h"
#include "jit/x64/stubs.h"

namespace backstop::jit::x64 {

class Emitter {
 public:
  Emitter(const Selection& selection, const regalloc::Allocation& allocation, bool wants_listing);

  MachineCode run() &&;

 private:
  using Location = regalloc::Location;
  using Operand = asmjit::Operand;
  using Label = asmjit::Label;

  // The most that a call has: a callee and its register arguments.
  static constexpr size_t most_arguments = ir::register_argument_slots + 1;

  // An instruction with its operands in their places.
  struct Placed {
    const Instruction* instruction = nullptr;
    std::span<const Argument> arguments;
    std::span<const regalloc::Operand> allocated;
    Location result_location{};
    Operand result{};
    std::array<Operand, most_arguments> operands{};
    std::array<Location, most_arguments> locations{};  // Of the arguments that are values.
  };

  // A path that is emitted after the blocks.
  struct Detour {
    Label entry;
    const Instruction* instruction;
    Label resume{};
    Operand result{};
    Operand source{};  // Of a truncation; or a trap's subject.
  };

  // emitter.cpp
  void emit_block(ir::BlockId id);
  void emit_instructions(ir::BlockId id);
  void emit_instruction(regalloc::InstructionId id);
  Placed& place(regalloc::InstructionId id);
  static Operand operand_at(Location location, uint8_t size);
  void emit(Mnemonic mnemonic, std::span<const Operand> operands, ir::SiteId site);
  void emit_plain(const Placed& placed);
  void emit_destructive(Placed& placed);
  void emit_select(Placed& placed);
  void emit_widening(const Placed& placed);
  void emit_saturation(const Detour& detour);
  void emit_constant(Location to, uint64_t bits);
  void emit_move(const regalloc::Move& move);
  void emit_data();
  ir::Type result_type(const Placed& placed) const;
  void record_point(size_t offset, ir::SiteId site);

  // emitter_atomics.cpp
  void emit_atomic(const Placed& placed);
  void emit_locked(Mnemonic mnemonic, const Placed& placed, const Operand& value);
  void emit_update_loop(const Placed& placed);

  // emitter_control.cpp
  void emit_prologue();
  void emit_epilogue();
  void emit_enter(const Placed& placed);
  void emit_parallel_moves();
  void pass_arguments(const Placed& placed);
  void emit_call(const Placed& placed);
  void emit_exit(const Placed& placed);
  void emit_unwind(const Placed& placed);
  void emit_branch(Condition condition);
  void emit_jump(ir::BlockId target);
  void compare_stack_limit(const x86::Gp& position, size_t limit_offset);
  void emit_checkpoint(const Instruction& instruction);
  void emit_trap(const Detour& detour);
  Label add_detour(const Instruction& instruction);
  void emit_detours();
  void emit_propagation(ir::SiteId site, bool is_last_detour);
  void transfer(Mnemonic mnemonic, Relocation::Kind kind, uint32_t target);
  void call_stub(Stub stub, ir::SiteId site = ir::no_site);
  Label label_of(ir::BlockId block) const { return labels_[layout_.destinations[block]]; }
  Label on_demand(Label& label);

  const Selection& selection_;
  const regalloc::MachineFunction& machine_;
  const ir::Function& graph_;
  const regalloc::Allocation& allocation_;
  BlockLayout layout_;
  bool wants_listing_;
  Assembly assembly_;
  x86::Assembler& a_;
  MachineCode code_;

  IndexList<ir::BlockId, Label> labels_;
  Placed placed_;  // Reused, since clearing it costs more than filling it.
  ir::BlockId block_{};
  ir::BlockId next_block_ = ir::no_block;
  bool may_copy_ = false;  // Whether a jump may be replaced by a copy of its target.
  Label start_;
  Label direct_entry_;
  Label at_limit_;  // Where the prologue goes if its check fails.
  Label constants_;
  // Return with an exception; the second first adds the offset in r11d to its trail.
  Label unwind_;
  Label leave_and_unwind_;
  List<Detour> detours_;
  std::map<ir::BlockId, Label> jump_tables_;
  List<regalloc::Move> parallel_;
  List<regalloc::Move> sequence_;
};

}  // namespace backstop::jit::x64
