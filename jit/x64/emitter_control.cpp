// Frames, calls and branches.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstddef>

#include "jit/x64/emitter.h"
#include "runtime/store/instance.h"

namespace backstop::jit::x64 {
namespace {

using regalloc::RegisterSet;

constexpr uint32_t checked_entry_size = 10;
constexpr uint32_t displacement_size = 4;
// A frame up to this size may reach into the headroom below the stack limit.
constexpr uint32_t small_frame = 1024;

constexpr size_t requested_limit = offsetof(rt::Context, stack_limit);
constexpr size_t true_limit = offsetof(rt::Context, stack) + offsetof(rt::Stack, limit);

}  // namespace

void Emitter::emit_prologue() {
  // Padding that is never copied, so that the direct entry is the aligned one. Only speed depends
  // on the size being right.
  a_.embedUInt8(0, MachineCode::alignment - checked_entry_size);
  code_.checked_entry = static_cast<uint32_t>(a_.offset());
  a_.bind(start_);
  a_.cmp(word_at(scratch, offsetof(rt::FunctionInstance, instance)), instance);
  transfer(Inst::kIdJne, Relocation::Kind::stub, raw(Stub::switch_instance));
  code_.direct_entry = static_cast<uint32_t>(a_.offset());
  a_.bind(on_demand(direct_entry_));

  const RegisterSet saved = allocation_.used_registers & register_file.callee_saved;
  const uint32_t pushed = std::popcount(saved) + (graph_.keeps_frame_pointer ? 1 : 0);
  const uint32_t frame_size = pushed * word_size + allocation_.spill_bytes;
  code_.frames.frame_size = frame_size;
  // A tail call needs no stack, but the check is also how a chain of them is interrupted.
  const bool calls = std::ranges::any_of(selection_.instructions, [](const Instruction& other) {
    return ir::has_any(other.op, ir::effect::calls);
  });
  // An entry at a loop cannot pause before it has read the interpreter's frame.
  const size_t limit = graph_.is_loop_entry ? true_limit : requested_limit;
  if (frame_size > small_frame) {
    // Borrows a pinned register, which can be loaded again.
    a_.lea(memory_base, x86::ptr(x86::rsp, -static_cast<int32_t>(frame_size)));
    compare_stack_limit(memory_base, limit);
    a_.jb(on_demand(at_limit_));
    a_.mov(memory_base, word_at(instance, offsetof(rt::Instance, memory_base)));
  } else if (calls) {
    compare_stack_limit(x86::rsp, limit);
    a_.jb(on_demand(at_limit_));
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
    compare_stack_limit(x86::rsp, requested_limit);
    a_.jb(add_detour(instruction));
  } else {
    a_.mov(scratch, word_at(instance, offsetof(rt::Instance, context)));
    a_.sub(word_at(scratch, offsetof(rt::Context, fuel)), 1);
    a_.jl(add_detour(instruction));
  }
  a_.bind(on_demand(detours_.back().resume));
}

void Emitter::emit_trap(const Detour& detour) {
  const Instruction& trap = *detour.instruction;
  if (!detour.source.isNone()) {
    a_.emit(Inst::kIdMov, scratch, detour.source);
  }
  if (const uint64_t offset = trap.immediate >> ir::subject_offset_shift; offset != 0) {
    a_.add(scratch, offset);
  }
  call_stub(trap_stub(static_cast<rt::TrapKind>(trap.immediate)), trap.site);
}

void Emitter::emit_parallel_moves() {
  regalloc::sequence_moves(parallel_, register_file, sequence_);
  for (const regalloc::Move& move : sequence_) {
    emit_move(move);
  }
  parallel_.clear();
  sequence_.clear();
}

void Emitter::emit_enter(const Placed& placed) {
  for (const regalloc::Operand& parameter : placed.allocated) {
    parallel_.push_back({parameter.hint, parameter.location, machine_.types[parameter.value]});
  }
  emit_parallel_moves();
}

void Emitter::pass_arguments(const Placed& placed) {
  for (size_t position = 0; position < placed.arguments.size(); ++position) {
    const Argument& argument = placed.arguments[position];
    if (argument.kind == Argument::Kind::value) {
      const ir::Type type = reg::is_vector(argument.destination) ? ir::Type::f64 : ir::Type::i64;
      parallel_.push_back({placed.locations[position], argument.destination, type});
    }
  }
  emit_parallel_moves();
  for (const Argument& argument : placed.arguments) {
    if (argument.kind == Argument::Kind::immediate) {
      emit_constant(argument.destination, static_cast<uint64_t>(argument.number));
    }
  }
}

// A call or jump out of this code. Until it is relocated, it names the code's own start.
void Emitter::transfer(Mnemonic mnemonic, Relocation::Kind kind, uint32_t target) {
  const bool is_function = kind == Relocation::Kind::function;
  // A displacement that is replaced while other threads run it must lie in one cache line.
  const size_t to_boundary = -(a_.offset() + 1) % MachineCode::alignment;
  if (is_function && to_boundary != 0 && to_boundary < displacement_size) {
    for (size_t count = 0; count < to_boundary; ++count) {
      a_.nop();
    }
  }
  std::string name;
  if (wants_listing_) {
    name = is_function ? fmt::format("function {}", target) : name_of(Stub{target});
  }
  a_.setInlineComment(name.c_str());
  a_.long_().emit(mnemonic, start_);
  code_.relocations.push_back(
      {kind, static_cast<uint32_t>(a_.offset() - displacement_size), target});
}

void Emitter::call_stub(Stub stub, ir::SiteId site) {
  transfer(Inst::kIdCall, Relocation::Kind::stub, raw(stub));
  record_point(a_.offset(), site);
}

void Emitter::emit_call(const Placed& placed) {
  const Instruction& call = *placed.instruction;
  pass_arguments(placed);
  if (call.op == ir::Op::call_operation) {
    call_stub(operation_stub(static_cast<ir::Operation>(call.immediate)));
  } else if (call.op == ir::Op::call) {
    transfer(Inst::kIdCall, Relocation::Kind::function, static_cast<uint32_t>(call.immediate));
  } else {
    a_.call(word_at(scratch, offsetof(rt::FunctionInstance, native_entry)));
  }
  record_point(a_.offset(), call.site);
  if (call.propagates) {
    a_.jc(add_detour(call));
  }
  if (call.result_size != 0) {
    const ir::Type type = result_type(placed);
    emit_move({result_register(type), placed.result_location, type});
  }
}

void Emitter::emit_exit(const Placed& placed) {
  const Instruction& exit = *placed.instruction;
  switch (exit.op) {
    case ir::Op::jump:
      emit_jump(graph_.blocks[block_].successors.front());
      return;
    case ir::Op::branch:
    case ir::Op::on_throw:
      emit_branch(exit.condition);
      return;
    case ir::Op::jump_table:
      a_.lea(scratch, x86::ptr(on_demand(jump_tables_[block_])));
      a_.jmp(
          x86::qword_ptr(scratch, placed.operands[0].as<x86::Gp>(), std::countr_zero(word_size)));
      return;
    case ir::Op::trap:
      call_stub(trap_stub(static_cast<rt::TrapKind>(exit.immediate)), exit.site);
      return;
    case ir::Op::unwind:
      emit_unwind(placed);
      return;
    default:
      break;
  }

  pass_arguments(placed);
  emit_epilogue();
  if (exit.op == ir::Op::tail_call) {
    transfer(Inst::kIdJmp, Relocation::Kind::function, static_cast<uint32_t>(exit.immediate));
  } else if (exit.op == ir::Op::tail_call_reference) {
    a_.jmp(word_at(scratch, offsetof(rt::FunctionInstance, native_entry)));
  } else {
    if (allocation_.spill_bytes == 0) {
      a_.clc();
    }
    a_.ret();
  }
}

void Emitter::emit_unwind(const Placed& placed) {
  const bool has_offset = !placed.arguments.empty();
  if (has_offset) {
    a_.emit(Inst::kIdMov, scratch.r32(), placed.operands[0]);
  }
  emit_constant(reg::thrown, 0);
  a_.jmp(on_demand(has_offset ? leave_and_unwind_ : unwind_));
}

void Emitter::emit_branch(Condition condition) {
  ir::BlockId taken = graph_.blocks[block_].successors[0];
  ir::BlockId other = graph_.blocks[block_].successors[1];
  const bool is_other_next = layout_.destinations[other] == next_block_;
  if (layout_.destinations[taken] == next_block_ ||
      (!is_other_next && machine_.frequency(other) > machine_.frequency(taken))) {
    std::swap(taken, other);
    condition = x86::negateCond(condition);
  }
  a_.j(condition, label_of(taken));
  emit_jump(other);
}

void Emitter::emit_jump(ir::BlockId target) {
  target = layout_.destinations[target];
  if (target == next_block_) {
    return;
  }
  if (!std::exchange(may_copy_, false) || layout_.copies[target] == ir::no_block) {
    a_.jmp(labels_[target]);
    return;
  }
  for (ir::BlockId copied = ir::no_block; copied != target;) {
    copied = std::exchange(target, layout_.copies[target]);
    next_block_ = target == copied ? ir::no_block : target;
    emit_instructions(copied);
  }
}

asmjit::Label Emitter::on_demand(Label& label) {
  if (!label.isValid()) {
    label = a_.newLabel();
  }
  return label;
}

asmjit::Label Emitter::add_detour(const Instruction& instruction) {
  detours_.push_back({a_.newLabel(), &instruction});
  return detours_.back().entry;
}

void Emitter::emit_detours() {
  if (at_limit_.isValid()) {
    a_.bind(at_limit_);
    call_stub(code_.frames.frame_size > small_frame ? Stub::large_frame_limit : Stub::entry_limit);
    a_.jmp(direct_entry_);
  }
  for (const Detour& detour : detours_) {
    const Instruction& instruction = *detour.instruction;
    a_.bind(detour.entry);
    switch (instruction.form) {
      case Form::truncate:
        emit_saturation(detour);
        break;
      case Form::trap_if:
        emit_trap(detour);
        break;
      case Form::poll:
      case Form::burn_fuel:
        call_stub(instruction.form == Form::poll ? Stub::loop_limit : Stub::out_of_fuel,
                  instruction.site);
        a_.jmp(detour.resume);
        break;
      default:
        emit_propagation(instruction.site, &detour == &detours_.back());
    }
  }

  if (leave_and_unwind_.isValid()) {
    a_.bind(leave_and_unwind_);
    emit_epilogue();
    transfer(Inst::kIdJmp, Relocation::Kind::stub, raw(Stub::propagate));
  }
  if (unwind_.isValid()) {
    a_.bind(unwind_);
    emit_epilogue();
    a_.stc();
    a_.ret();
  }
}

// Adds each frame inlined at the site to the trail, and then this one.
void Emitter::emit_propagation(ir::SiteId site, bool is_last_detour) {
  bool has_offset = false;
  for (; site != ir::no_site; site = graph_.sites[site].inlined_at) {
    if (!graph_.sites[site].is_substitute) {
      if (std::exchange(has_offset, true)) {
        call_stub(Stub::propagate);
      }
      a_.mov(scratch.r32(), raw(graph_.sites[site].offset));
    }
  }
  const Label exit = on_demand(has_offset ? leave_and_unwind_ : unwind_);
  if (!has_offset || !is_last_detour) {
    a_.jmp(exit);
  }
}

}  // namespace backstop::jit::x64
