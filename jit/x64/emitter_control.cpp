// Frames, calls and branches.

#include <array>
#include <bit>
#include <cstddef>

#include "jit/x64/emitter.h"
#include "jit/x64/trail.h"
#include "runtime/store/instance.h"

namespace backstop::jit::x64 {
namespace {

using backend::Stub;
using regalloc::RegisterSet;

constexpr uint32_t checked_entry_size = 10;
constexpr std::array<uint8_t, 1 + displacement_size> blank_call{0xE8};

}  // namespace

void Emitter::emit_prologue() {
  begin_checked_entry(checked_entry_size);
  a_.cmp(word_at(scratch, offsetof(rt::FunctionInstance, instance)), instance);
  transfer(Inst::kIdJne, Relocation::Kind::stub, raw(Stub::switch_instance));
  begin_direct_entry();

  const RegisterSet saved = allocation_.used_registers & register_file.callee_saved;
  const uint32_t pushed = std::popcount(saved) + (graph_.keeps_frame_pointer ? 1 : 0);
  const uint32_t frame_size = pushed * word_size + allocation_.spill_bytes;
  code_.frames.frame_size = frame_size;
  const size_t limit = limit_at_entry();
  if (frame_size > backend::small_frame) {
    // Borrows a pinned register, which can be loaded again.
    a_.lea(memory_base, x86::ptr(x86::rsp, -static_cast<int32_t>(frame_size)));
    compare_stack_limit(memory_base, limit);
    jump_if(Condition::kUnsignedLT, on_demand(at_limit_));
    a_.mov(memory_base, word_at(instance, offsetof(rt::Instance, memory_base)));
  } else if (checks_small_frame()) {
    compare_stack_limit(x86::rsp, limit);
    jump_if(Condition::kUnsignedLT, on_demand(at_limit_));
  }
  if (graph_.keeps_frame_pointer) {
    a_.push(x86::rbp);
    a_.mov(x86::rbp, x86::rsp);
  }
  for (RegisterSet rest = saved; rest != 0; rest &= rest - 1) {
    a_.push(gp(regalloc::lowest(rest)));
  }
  if (allocation_.spill_bytes != 0) {
    a_.sub(x86::rsp, allocation_.spill_bytes);
  }
}

// Clears the carry flag if there are spill slots, and otherwise keeps it.
void Emitter::emit_epilogue() {
  if (allocation_.spill_bytes != 0) {
    a_.add(x86::rsp, allocation_.spill_bytes);
  }
  const RegisterSet saved = allocation_.used_registers & register_file.callee_saved;
  for (uint8_t number = reg::per_class; number-- > 0;) {
    if ((saved & bit(Register{number})) != 0) {
      a_.pop(gp(Register{number}));
    }
  }
  if (graph_.keeps_frame_pointer) {
    a_.pop(x86::rbp);
  }
}

void Emitter::compare_stack_limit(const x86::Gp& position, size_t limit_offset) {
  a_.mov(scratch, word_at(instance, offsetof(rt::Instance, context)));
  a_.cmp(position, word_at(scratch, limit_offset));
}

void Emitter::emit_checkpoint(const Instruction& instruction) {
  if (instruction.form == Form::poll) {
    compare_stack_limit(x86::rsp, backend::requested_limit);
    jump_if(Condition::kUnsignedLT, add_detour(instruction));
  } else {
    a_.mov(scratch, word_at(instance, offsetof(rt::Instance, context)));
    a_.sub(word_at(scratch, offsetof(rt::Context, fuel)), 1);
    jump_if(Condition::kSignedLT, add_detour(instruction));
  }
}

void Emitter::load_subject(const Operand& subject, uint64_t addend) {
  if (!subject.isNone()) {
    a_.emit(Inst::kIdMov, scratch, subject);
  }
  if (addend != 0) {
    a_.add(scratch, addend);
  }
}

// A call or jump out of this code. A listing shows the code's own start as its target.
void Emitter::transfer(Mnemonic mnemonic, Relocation::Kind kind, uint32_t target) {
  // Such a displacement is replaced while other threads run it.
  if (kind == Relocation::Kind::function) {
    relaxation_.keep_in_one_line();
  }
  if (mnemonic == Inst::kIdCall && !wants_listing_) {
    // One instruction in ten is such a call, and this is several times quicker.
    a_.embed(blank_call.data(), blank_call.size());
  } else {
    const std::string name = name_of_target(kind, target);
    a_.setInlineComment(name.c_str());
    a_.long_().emit(mnemonic, start_);
  }
  code_.relocations.emplace_back() = {kind, offset() - displacement_size, target};
}

void Emitter::transfer_by_reference(Mnemonic mnemonic) {
  a_.emit(mnemonic, word_at(scratch, offsetof(rt::FunctionInstance, native_entry)));
}

// After the epilogue.
void Emitter::emit_return(bool throws) {
  if (throws) {
    a_.stc();
  } else if (allocation_.spill_bytes == 0) {
    a_.clc();
  }
  a_.ret();
}

void Emitter::load_trail(const Operand& offset) {
  if (!offset.isNone()) {
    load_site(offset);
  }
  trail::load(a_);
}

void Emitter::emit_leave_frame(const Operand& offset) {
  load_site(offset);
  call_stub(Stub::leave_frame);
}

void Emitter::emit_append_and_return() {
  trail::append_and_return(
      a_, [this] { transfer(Inst::kIdJs, Relocation::Kind::stub, raw(Stub::propagate_in_tail)); });
}

void Emitter::emit_branch(const Placed& placed, bool is_negated, const Label& target) {
  const Condition condition = placed.instruction->condition;
  jump_if(is_negated ? x86::negateCond(condition) : condition, target);
}

void Emitter::emit_table_jump(const Placed& placed) {
  a_.lea(scratch, x86::ptr(on_demand(jump_tables_[block_])));
  relaxation_.refer_to_data(offset() - displacement_size);
  a_.jmp(x86::qword_ptr(scratch, placed.operands[0].as<x86::Gp>(), std::countr_zero(word_size)));
}

}  // namespace backstop::jit::x64
