// Encodes selected and allocated instructions for x86-64 (jit/backend/emitter_base.h). Members are
// defined in this folder, a file for each family of instructions.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "jit/backend/emitter_base.h"
#include "jit/x64/assembler.h"
#include "jit/x64/instructions.h"
#include "jit/x64/relaxation.h"

namespace backstop::jit::x64 {

class Emitter : public backend::EmitterBase<Emitter, Processor> {
 public:
  using EmitterBase::EmitterBase;

 private:
  friend EmitterBase;

  // emitter.cpp
  void emit_block(ir::BlockId id);
  void emit_instruction(Placed& placed);
  static Operand operand_at(Location location, uint8_t size);
  static Operand result_operand(const Instruction& instruction, Location location) {
    return operand_at(location, instruction.result_size);
  }
  Operand operand_of(const Argument& argument, Location base, Location index) const;
  void emit(Mnemonic mnemonic, std::span<const Operand> operands, ir::SiteId site);
  void emit_plain(const Placed& placed);
  void emit_destructive(Placed& placed);
  void emit_select(Placed& placed);
  void emit_widening(const Placed& placed);
  void emit_detour(const Detour& detour);
  void emit_saturation(const Detour& detour);
  void emit_constant(Location to, uint64_t bits);
  void emit_move(const regalloc::Move& move);
  void emit_data();
  std::vector<uint8_t> finish();

  // emitter_atomics.cpp
  void emit_atomic(const Placed& placed);
  void emit_locked(Mnemonic mnemonic, const Placed& placed, const Operand& value);
  void emit_update_loop(const Placed& placed);

  // emitter_control.cpp
  void jump(const Label& target) { relaxation_.jump(target); }
  void jump_if(Condition condition, const Label& target) { relaxation_.jump(target, condition); }
  void emit_prologue();
  void emit_epilogue();
  void emit_return(bool throws);
  void emit_branch(const Placed& placed, bool is_negated, const Label& target);
  void emit_table_jump(const Placed& placed);
  void compare_stack_limit(const x86::Gp& position, size_t limit_offset);
  void emit_checkpoint(const Instruction& instruction);
  void load_subject(const Operand& subject, uint64_t addend);
  void transfer(Mnemonic mnemonic, Relocation::Kind kind, uint32_t target);
  void transfer_by_reference(Mnemonic mnemonic);
  void branch_if_threw(const Label& target) { jump_if(Processor::threw, target); }
  // Only the offset: the instance's part is added with the site itself.
  void load_site(const Operand& offset) { a_.emit(Inst::kIdMov, scratch.r32(), offset); }
  void load_trail(const Operand& offset);
  void emit_leave_frame(const Operand& offset);
  void emit_append_and_return();

  Relaxation relaxation_{assembly_};
  Label constants_ = a_.newLabel();
  std::map<ir::BlockId, Label> jump_tables_;
};

}  // namespace backstop::jit::x64
