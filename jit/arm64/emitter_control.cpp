// Frames, calls and branches.

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>

#include "jit/arm64/emitter.h"
#include "jit/arm64/trail.h"
#include "runtime/store/instance.h"

namespace backstop::jit::arm64 {

using asmjit::arm::negateCond;
using backend::Stub;

void Emitter::plan_frame() {
  spill_bytes_ = (allocation_.spill_bytes + pair_size - 1) / pair_size * pair_size;
  regalloc::RegisterSet rest = allocation_.used_registers & register_file.callee_saved;
  if (graph_.keeps_frame_pointer) {
    rest |= bit(reg::frame_pointer);
  }
  const bool changes_link =
      std::ranges::any_of(selection_.instructions, [](const Instruction& other) {
        return other.form == Form::call || other.form == Form::leave_frame ||
               other.form == Form::poll || other.form == Form::burn_fuel;
      });
  if (rest == 0 && spill_bytes_ == 0 && !changes_link) {
    return;
  }

  // In the order of their numbers, which puts x29 and x30 on top as a frame record.
  for (rest |= bit(reg::link); rest != 0; rest &= rest - 1) {
    saved_.push_back(gp(regalloc::lowest(rest)));
  }
  if (saved_.size() % 2 != 0) {
    saved_.insert(saved_.begin(), a64::xzr);
  }
  code_.frames.frame_size = spill_bytes_ + (saved_.size() - 1) * word_size;
}

void Emitter::emit_prologue() {
  constexpr uint32_t checked_entry_size = 3 * instruction_size;
  begin_checked_entry(checked_entry_size);
  a_.ldr(helper, address_at(scratch, offsetof(rt::FunctionInstance, instance)));
  a_.cmp(helper, instance);
  branch_on_flags(Condition::kNE, on_demand(other_instance_));
  begin_direct_entry();

  plan_frame();
  const bool is_large = code_.frames.frame_size > backend::small_frame;
  if (is_large) {
    a_.add_offset(scratch, a64::sp, -int64_t{code_.frames.frame_size + word_size});
  }
  if (is_large || checks_small_frame()) {
    compare_stack_limit(is_large ? scratch : a64::sp, limit_at_entry());
    branch_on_flags(Condition::kLO, on_demand(at_limit_));
  }

  const auto saved_bytes = static_cast<int32_t>(saved_.size() * word_size);
  for (size_t word = 0; word < saved_.size(); word += 2) {
    a_.stp(saved_[word], saved_[word + 1],
           word == 0 ? a64::ptr_pre(a64::sp, -saved_bytes) : address_at(a64::sp, word * word_size));
  }
  if (graph_.keeps_frame_pointer) {
    a_.add(frame_pointer, a64::sp, saved_bytes - pair_size);
  }
  a_.add_offset(a64::sp, a64::sp, -int64_t{spill_bytes_});
}

void Emitter::emit_epilogue() {
  a_.add_offset(a64::sp, a64::sp, spill_bytes_);
  const auto saved_bytes = static_cast<int32_t>(saved_.size() * word_size);
  for (size_t word = saved_.size(); word > 0;) {
    word -= 2;
    a_.ldp(saved_[word], saved_[word + 1],
           word == 0 ? a64::ptr_post(a64::sp, saved_bytes) : address_at(a64::sp, word * word_size));
  }
}

void Emitter::emit_return(bool throws) {
  a_.signal_outcome(throws);
  a_.ret(link);
}

void Emitter::load_site(const Operand& offset) {
  if (offset.isImm()) {
    a_.add_offset(scratch, trail::first_site, offset.as<asmjit::Imm>().valueAs<uint32_t>());
  } else {
    load_integer(scratch, offset);
    a_.add(scratch, scratch, trail::first_site);
  }
}

void Emitter::load_trail(const Operand& offset) {
  if (!holds_trail_) {
    trail::load(a_);
  }
  if (!offset.isNone()) {
    load_site(offset);
  }
}

void Emitter::emit_leave_frame(const Operand& offset) {
  if (std::exchange(holds_trail_, true)) {
    load_site(offset);
    call_stub(Stub::propagate);
  } else {
    load_integer(scratch, offset);
    call_stub(Stub::leave_frame);
  }
  pointers_ = {};
}

void Emitter::emit_append_and_return() {
  const Label is_full = a_.newLabel();
  trail::append_and_return(a_, is_full);
  a_.bind(is_full);
  transfer(Processor::jump, Relocation::Kind::stub, raw(Stub::propagate_in_tail));
}

void Emitter::emit_detours() {
  EmitterBase::emit_detours();
  a_.bind(other_instance_);
  transfer(Processor::jump, Relocation::Kind::stub, raw(Stub::switch_instance));
}

// `branch(condition, label)` emits a conditional branch.
template <typename Branch>
void Emitter::branch_within_span(Condition condition, const Label& target, Branch branch) {
  if (span_ != Span::large) {
    branch(condition, target);
    return;
  }
  const Label otherwise = a_.newLabel();
  branch(negateCond(condition), otherwise);
  jump(target);
  a_.bind(otherwise);
}

void Emitter::branch_on_flags(Condition condition, const Label& target) {
  branch_within_span(condition, target,
                     [this](Condition when, const Label& label) { a_.b(when, label); });
}

void Emitter::emit_branch(const Placed& placed, bool is_negated, const Label& target) {
  const Instruction& test = *placed.instruction;
  const Condition condition = is_negated ? negateCond(test.condition) : test.condition;
  const Operand& tested = placed.operands[0];
  if (test.tests == Tests::whole_register) {
    branch_within_span(condition, target, [&](Condition when, const Label& label) {
      a_.emit(when == Condition::kEQ ? Inst::kIdCbz : Inst::kIdCbnz, tested, label);
    });
  } else if (test.tests == Tests::one_bit && span_ == Span::small) {
    a_.emit(condition == Condition::kEQ ? Inst::kIdTbz : Inst::kIdTbnz, tested,
            asmjit::Imm{test.tested_bit}, target);
  } else {
    if (test.tests == Tests::one_bit) {
      a_.emit(Inst::kIdTst, tested, uint64_t{1} << test.tested_bit);
    }
    branch_on_flags(condition, target);
  }
}

void Emitter::emit_trap_test(const Placed& placed) {
  emit_branch(placed, /*is_negated=*/false, add_detour(*placed.instruction));
  const size_t subject = placed.instruction->tests == Tests::flags ? 0 : 1;
  if (subject < placed.arguments.size()) {
    detours_.back().source = placed.operands[subject];
  }
}

void Emitter::load_subject(const Operand& subject, uint64_t addend) {
  if (!subject.isNone()) {
    load_integer(scratch, subject);
    a_.add_offset(scratch, scratch, static_cast<int64_t>(addend));
  }
}

void Emitter::emit_trap(const Instruction& trap) {
  if (saved_.empty()) {
    a_.mov(gp(reg::kept_link), link);
  }
  EmitterBase::emit_trap(trap);
}

void Emitter::call_before_frame(Stub stub) {
  a_.mov(gp(reg::kept_link), link);
  call_stub(stub);
  a_.mov(link, gp(reg::kept_link));
}

void Emitter::compare_stack_limit(const a64::Gp& position, size_t limit_offset) {
  a_.ldr(helper, address_at(context, limit_offset));
  a_.cmp(position, helper);
}

void Emitter::emit_checkpoint(const Instruction& instruction) {
  if (instruction.form == Form::poll) {
    compare_stack_limit(a64::sp, backend::requested_limit);
    branch_on_flags(Condition::kLO, add_detour(instruction));
    return;
  }
  const a64::Mem fuel = address_at(context, offsetof(rt::Context, fuel));
  a_.ldr(helper, fuel);
  a_.subs(helper, helper, 1);
  a_.str(helper, fuel);
  branch_on_flags(Condition::kLT, add_detour(instruction));
}

// A call or jump out of this code. Until it is relocated, it names the code's own start.
void Emitter::transfer(Mnemonic mnemonic, Relocation::Kind kind, uint32_t target) {
  code_.relocations.push_back({kind, offset(), target});
  const std::string name = name_of_target(kind, target);
  a_.setInlineComment(name.c_str());
  a_.emit(mnemonic, start_);
}

}  // namespace backstop::jit::arm64
