// Encodes selected and allocated instructions for AArch64 (jit/backend/emitter_base.h). Members are
// defined in this folder, a file for each family of instructions.
#pragma once

#include <map>
#include <span>
#include <utility>

#include "jit/arm64/instructions.h"
#include "jit/arm64/pointer_cache.h"
#include "jit/backend/emitter_base.h"

namespace backstop::jit::arm64 {

// How far a function's labels may lie from their users. An emitter that is given too little throws
// backend::OutOfReach.
enum class Span : uint8_t {
  small,   // 32 KiB, the reach of tbz.
  medium,  // 1 MiB, that of cbz, b.cond, adr and the load of a literal.
  large,   // 128 MiB, that of b.
};

class Emitter : public backend::EmitterBase<Emitter, Processor> {
 public:
  Emitter(const Selection& selection, const regalloc::Allocation& allocation, bool wants_listing,
          Span span)
      : EmitterBase(selection, allocation, wants_listing), span_(span) {}

 private:
  friend EmitterBase;

  // emitter.cpp
  bool throws_to(ir::BlockId from, ir::BlockId to) const;
  void emit_block(ir::BlockId id);
  void emit_instruction(const Placed& placed);
  static Operand result_operand(const Instruction& instruction, Location location);
  Operand operand_of(const Argument& argument, Location base, Location index);
  a64::Mem address_of(const Argument& access, Register base, Location index);
  void emit_plain(const Placed& placed, size_t first_argument);
  void emit_probe(const Argument& access, const Operand& address);
  void emit_constant(Location to, uint64_t bits);
  void emit_moves(std::span<const regalloc::Move> moves);
  bool emit_as_pair(const regalloc::Move& first, const regalloc::Move& second);
  void emit_move(const regalloc::Move& move);
  void load_integer(const a64::Gp& to, const Operand& source);

  // emitter_data.cpp
  template <typename Embed>
  void load_from_line(const Operand& result, Embed embed);
  void emit_literal(const Placed& placed);
  void emit_type_address(const Placed& placed);
  void emit_table_jump(const Placed& placed);
  void embed_type(uint64_t address);
  void embed_address(const Label& label);
  void emit_data();

  // emitter_atomics.cpp
  void emit_atomic(const Placed& placed);
  void emit_single_atomic(const Placed& placed);
  void emit_exclusive_loop(const Placed& placed);

  // emitter_control.cpp
  void plan_frame();
  void emit_prologue();
  void emit_epilogue();
  void emit_return(bool throws);
  void emit_detours();
  template <typename Branch>
  void branch_within_span(Condition condition, const Label& target, Branch branch);
  void branch_on_flags(Condition condition, const Label& target);
  void emit_branch(const Placed& placed, bool is_negated, const Label& target);
  void emit_trap_test(const Placed& placed);
  void emit_trap(const Instruction& trap);
  void call_before_frame(backend::Stub stub);
  void compare_stack_limit(const a64::Gp& position, size_t limit_offset);
  void emit_checkpoint(const Instruction& instruction);
  void load_subject(const Operand& subject, uint64_t addend);
  void transfer(Mnemonic mnemonic, Relocation::Kind kind, uint32_t target);
  void transfer_by_reference(Mnemonic mnemonic) { a_.enter_callee(mnemonic == Processor::call); }
  void branch_if_threw(const Label& target) { branch_on_flags(Processor::threw, target); }
  void load_site(const Operand& offset);
  void load_trail(const Operand& offset);
  void emit_leave_frame(const Operand& offset);
  void emit_append_and_return();

  Span span_;
  // The top of the frame, from its lowest word up. Their number is even, and 0 without a frame.
  List<a64::Gp> saved_;
  uint32_t spill_bytes_ = 0;
  Label other_instance_;

  // Whether the registers of a return that throws are still as the callee left them.
  bool holds_trail_ = false;
  PointerCache pointers_;
  IndexList<ir::BlockId, PointerCache> pointers_at_exit_ =
      IndexList<ir::BlockId, PointerCache>(graph_.blocks.size());

  Label constants_;
  std::map<uint64_t, Label> type_labels_;
  List<uint64_t> types_;  // In the order of their first use, which is the same in every process.
  std::map<ir::BlockId, Label> jump_tables_;
  List<std::pair<uint32_t, Label>> addresses_;  // Each word that holds one, and of what.
};

}  // namespace backstop::jit::arm64
