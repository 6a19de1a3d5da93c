// The part of encoding that is the same on every processor: the order of the code, calls, and the
// ways out of a function.
//
// The code is: the checked entry, the prologue, the blocks in layout order, the *detours* that only
// traps, checkpoints and exceptions take, and last the constants and jump tables. `Emitter` is the
// processor's subclass, which encodes each step, and may hide a member to add to it.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "jit/backend/assembly.h"
#include "jit/backend/selection.h"
#include "jit/backend/stubs.h"
#include "jit/code/block_layout.h"
#include "jit/code/machine_code.h"
#include "jit/ir/convention.h"

namespace backstop::jit::backend {

// A frame up to this size may reach into the headroom below the stack limit.
inline constexpr uint32_t small_frame = 1024;

// In a Context.
inline constexpr size_t requested_limit = offsetof(rt::Context, stack_limit);
inline constexpr size_t true_limit = offsetof(rt::Context, stack) + offsetof(rt::Stack, limit);

template <typename Emitter, typename Processor>
class EmitterBase {
 public:
  EmitterBase(const Selection<Processor>& selection, const regalloc::Allocation& allocation,
              bool wants_listing)
      : selection_(selection),
        machine_(selection.machine),
        graph_(machine_.graph),
        allocation_(allocation),
        layout_(lay_out_blocks(machine_, allocation)),
        wants_listing_(wants_listing),
        assembly_(wants_listing),
        a_(assembly_.assembler()),
        labels_(graph_.blocks.size()),
        start_(a_.newLabel()) {}

  MachineCode run() && {
    for (const ir::BlockId id : layout_.order) {
      labels_[id] = a_.newLabel();
    }
    // Most functions need no more.
    points_.reserve(machine_.instructions.size() / 2);
    code_.relocations.reserve(machine_.instructions.size() / 4 + 2);
    self().emit_prologue();
    for (size_t position = 0; position < layout_.order.size(); ++position) {
      const bool is_last = position + 1 == layout_.order.size();
      next_block_ = is_last ? ir::no_block : layout_.order[position + 1];
      self().emit_block(layout_.order[position]);
    }
    self().emit_detours();
    self().emit_data();

    code_.bytes = self().finish();
    code_.frames.set_points(points_, graph_);
    code_.listing = assembly_.listing();
    return std::move(code_);
  }

 protected:
  using Instruction = typename Processor::Instruction;
  using Argument = typename Processor::Argument;
  using Form = decltype(Instruction::form);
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

  struct Detour {
    Label entry;
    const Instruction* instruction;
    Label resume{};
    Operand result{};
    Operand source{};  // For a trap, its subject.
  };

  // The successors of a block that branches.
  struct Arms {
    ir::BlockId taken;
    ir::BlockId other;
    bool is_negated;  // `taken` is the second.
  };

  // Padding that is never copied, so that the direct entry is the aligned one. Only speed depends
  // on the size being right.
  void begin_checked_entry(uint32_t size) {
    a_.embedUInt8(0, MachineCode::alignment - size);
    code_.checked_entry = offset();
    a_.bind(start_);
  }

  void begin_direct_entry() {
    code_.direct_entry = offset();
    a_.bind(on_demand(direct_entry_));
  }

  // A tail call needs no stack, but the check is also how a chain of them is interrupted.
  bool checks_small_frame() const {
    return std::ranges::any_of(selection_.instructions, [](const Instruction& other) {
      return ir::has_any(other.op, ir::effect::calls);
    });
  }

  // An entry at a loop cannot pause before it has read the interpreter's frame.
  size_t limit_at_entry() const { return graph_.is_loop_entry ? true_limit : requested_limit; }

  void emit_block(ir::BlockId id) {
    const std::string name = wants_listing_ ? fmt::format("b{}", raw(id)) : "";
    a_.setInlineComment(name.c_str());
    a_.bind(labels_[id]);
    may_copy_ = !graph_.blocks[id].is_cold;
    emit_instructions(id);
  }

  void emit_moves(std::span<const regalloc::Move> moves) {
    for (const regalloc::Move& move : moves) {
      self().emit_move(move);
    }
  }

  // For the forms that every processor has.
  void emit_common(const Placed& placed) {
    const Instruction& instruction = *placed.instruction;
    switch (instruction.form) {
      case Form::copy:
        self().emit_move({placed.locations[0], placed.result_location, result_type(placed)});
        break;
      case Form::poll:
      case Form::burn_fuel:
        self().emit_checkpoint(instruction);
        a_.bind(on_demand(detours_.back().resume));
        break;
      case Form::leave_frame:
        self().emit_leave_frame(placed.operands[0]);
        break;
      case Form::enter:
        emit_enter(placed);
        break;
      case Form::call:
        emit_call(placed);
        break;
      default:
        emit_exit(placed);
    }
  }

  void emit_detours() {
    if (at_limit_.isValid()) {
      a_.bind(at_limit_);
      const bool is_large = code_.frames.frame_size > small_frame;
      self().call_before_frame(is_large ? Stub::large_frame_limit : Stub::entry_limit);
      self().jump(direct_entry_);
    }
    for (const Detour& detour : detours_) {
      a_.bind(detour.entry);
      self().emit_detour(detour);
    }

    if (leave_and_unwind_.isValid()) {
      a_.bind(leave_and_unwind_);
      self().emit_epilogue();
      self().emit_append_and_return();
    }
    if (unwind_.isValid()) {
      a_.bind(unwind_);
      self().emit_epilogue();
      self().emit_return(/*throws=*/true);
    }
  }

  void emit_detour(const Detour& detour) {
    const Instruction& instruction = *detour.instruction;
    if (instruction.form == Form::trap_if) {
      self().load_subject(detour.source, instruction.immediate >> ir::subject_offset_shift);
      self().emit_trap(instruction);
    } else if (instruction.form == Form::call) {
      emit_propagation(instruction.site, &detour == &detours_.back());
    } else {
      call_stub(instruction.form == Form::poll ? Stub::loop_limit : Stub::out_of_fuel,
                instruction.site);
      self().jump(detour.resume);
    }
  }

  void emit_trap(const Instruction& trap) {
    call_stub(trap_stub(static_cast<rt::TrapKind>(trap.immediate)), trap.site);
  }

  void call_before_frame(Stub stub) { call_stub(stub); }

  void call_stub(Stub stub, ir::SiteId site = ir::no_site) {
    self().transfer(Processor::call, Relocation::Kind::stub, raw(stub));
    record_point(offset(), site);
  }

  // For the listing of a transfer.
  std::string name_of_target(Relocation::Kind kind, uint32_t target) const {
    if (!wants_listing_) {
      return {};
    }
    return kind == Relocation::Kind::function ? fmt::format("function {}", target)
                                              : name_of(Stub{target});
  }

  void record_point(size_t position, ir::SiteId site) {
    if (site != ir::no_site) {
      points_.append({static_cast<uint32_t>(position), site});
    }
  }

  std::vector<uint8_t> finish() const { return assembly_.bytes(); }

  // The blocks of the table through which `id` jumps.
  template <typename Visit>
  void for_each_case(ir::BlockId id, Visit visit) const {
    const ir::Block& block = graph_.blocks[id];
    for (const uint32_t position : graph_.jump_tables[graph_.nodes[block.terminator()].immediate]) {
      visit(block.successors[position]);
    }
  }

  ir::Type result_type(const Placed& placed) const {
    return machine_.types[placed.allocated.front().value];
  }
  uint32_t offset() const { return static_cast<uint32_t>(a_.offset()); }
  Label label_of(ir::BlockId block) const { return labels_[layout_.destinations[block]]; }
  void jump(const Label& label) { a_.emit(Processor::jump, label); }

  Label on_demand(Label& label) {
    if (!label.isValid()) {
      label = a_.newLabel();
    }
    return label;
  }

  Label add_detour(const Instruction& instruction) {
    detours_.push_back({a_.newLabel(), &instruction});
    return detours_.back().entry;
  }

  const Selection<Processor>& selection_;
  const regalloc::MachineFunction& machine_;
  const ir::Function& graph_;
  const regalloc::Allocation& allocation_;
  BlockLayout layout_;
  bool wants_listing_;
  Assembly<typename Processor::Assembler> assembly_;
  typename Processor::Assembler& a_;
  MachineCode code_;

  IndexList<ir::BlockId, Label> labels_;
  ir::BlockId block_{};
  Label start_;
  Label at_limit_;  // Where the prologue goes if its check fails.
  List<Detour> detours_;
  Buffer<SitePoint> points_;

 private:
  Emitter& self() { return static_cast<Emitter&>(*this); }

  void emit_instructions(ir::BlockId id) {
    block_ = id;
    const regalloc::MachineBlock& block = machine_.blocks[id];
    for (uint32_t number = raw(block.first); number <= raw(block.last); ++number) {
      const regalloc::InstructionId instruction{number};
      self().emit_moves(allocation_.moves_before(instruction));
      self().emit_instruction(place(instruction));
    }
  }

  Placed& place(regalloc::InstructionId id) {
    const Instruction& instruction = selection_.instructions[id];
    Placed& placed = placed_;
    placed.instruction = &instruction;
    placed.arguments = {selection_.arguments.begin() + instruction.first_argument,
                        instruction.argument_count};
    placed.allocated = machine_.operands_of(id);
    placed.result.reset();
    auto next = placed.allocated.begin();
    const auto locate = [&](regalloc::VirtualRegister value) -> Location {
      if (is_allocated(value)) {
        return (next++)->location;
      }
      const auto reg = static_cast<regalloc::Register>(raw(value) - first_pinned);
      return value == regalloc::no_virtual_register ? Location{} : reg;
    };

    if (instruction.has_result) {
      placed.result_location = (next++)->location;
      placed.result = self().result_operand(instruction, placed.result_location);
    }
    for (size_t position = 0; position < placed.arguments.size(); ++position) {
      const Argument& argument = placed.arguments[position];
      const Location base = locate(argument.base);
      placed.locations[position] = base;
      placed.operands[position] = self().operand_of(argument, base, locate(argument.index));
    }
    return placed;
  }

  void emit_parallel_moves() {
    regalloc::sequence_moves(parallel_, Processor::registers, sequence_);
    self().emit_moves(sequence_);
    parallel_.clear();
    sequence_.clear();
  }

  void emit_enter(const Placed& placed) {
    for (const regalloc::Operand& parameter : placed.allocated) {
      parallel_.append({parameter.hint, parameter.location, machine_.types[parameter.value]});
    }
    emit_parallel_moves();
  }

  void pass_arguments(const Placed& placed) {
    for (size_t position = 0; position < placed.arguments.size(); ++position) {
      const Argument& argument = placed.arguments[position];
      if (argument.kind == Argument::Kind::value &&
          placed.locations[position] != argument.destination) {
        const ir::Type type =
            is_allocated(argument.base) ? machine_.types[argument.base] : ir::Type::i64;
        parallel_.append({placed.locations[position], argument.destination, type});
      }
    }
    emit_parallel_moves();
    for (const Argument& argument : placed.arguments) {
      if (argument.kind == Argument::Kind::immediate) {
        self().emit_constant(argument.destination, static_cast<uint64_t>(argument.number));
      }
    }
  }

  void emit_call(const Placed& placed) {
    const Instruction& call = *placed.instruction;
    pass_arguments(placed);
    if (call.op == ir::Op::call_operation) {
      call_stub(operation_stub(static_cast<ir::Operation>(call.immediate)));
    } else if (call.op == ir::Op::call) {
      self().transfer(Processor::call, Relocation::Kind::function,
                      static_cast<uint32_t>(call.immediate));
    } else {
      self().transfer_by_reference(Processor::call);
    }
    record_point(offset(), call.site);
    if (call.propagates) {
      self().branch_if_threw(add_detour(call));
    }
    if (call.has_result) {
      const ir::Type type = result_type(placed);
      self().emit_move({Processor::result_register(type), placed.result_location, type});
    }
  }

  void emit_exit(const Placed& placed) {
    const Instruction& exit = *placed.instruction;
    switch (exit.op) {
      case ir::Op::jump:
        emit_jump(graph_.blocks[block_].successors.front());
        return;
      case ir::Op::branch:
      case ir::Op::on_throw: {
        const Arms arms = order_arms();
        self().emit_branch(placed, arms.is_negated, label_of(arms.taken));
        emit_jump(arms.other);
        return;
      }
      case ir::Op::jump_table:
        self().emit_table_jump(placed);
        return;
      case ir::Op::trap:
        self().emit_trap(exit);
        return;
      case ir::Op::unwind:
        emit_unwind(placed);
        return;
      default:
        break;
    }

    pass_arguments(placed);
    self().emit_epilogue();
    if (exit.op == ir::Op::tail_call) {
      self().transfer(Processor::jump, Relocation::Kind::function,
                      static_cast<uint32_t>(exit.immediate));
    } else if (exit.op == ir::Op::tail_call_reference) {
      self().transfer_by_reference(Processor::jump);
    } else {
      self().emit_return(/*throws=*/false);
    }
  }

  Arms order_arms() const {
    const ir::BlockId first = graph_.blocks[block_].successors[0];
    const ir::BlockId second = graph_.blocks[block_].successors[1];
    const bool is_second_next = layout_.destinations[second] == next_block_;
    if (layout_.destinations[first] == next_block_ ||
        (!is_second_next && machine_.frequency(second) > machine_.frequency(first))) {
      return {second, first, true};
    }
    return {first, second, false};
  }

  void emit_jump(ir::BlockId target) {
    target = layout_.destinations[target];
    if (target == next_block_) {
      return;
    }
    if (!std::exchange(may_copy_, false) || layout_.copies[target] == ir::no_block) {
      self().jump(labels_[target]);
      return;
    }
    for (ir::BlockId copied = ir::no_block; copied != target;) {
      copied = std::exchange(target, layout_.copies[target]);
      next_block_ = target == copied ? ir::no_block : target;
      emit_instructions(copied);
    }
  }

  void emit_unwind(const Placed& placed) {
    const bool has_offset = !placed.arguments.empty();
    self().load_trail(has_offset ? placed.operands[0] : Operand{});
    self().jump(on_demand(has_offset ? leave_and_unwind_ : unwind_));
  }

  // Adds each frame inlined at the site to the trail, and then this one.
  void emit_propagation(ir::SiteId site, bool is_last_detour) {
    bool has_offset = false;
    for (; site != ir::no_site; site = graph_.sites[site].inlined_at) {
      if (!graph_.sites[site].is_substitute) {
        if (std::exchange(has_offset, true)) {
          call_stub(Stub::propagate);
        }
        self().load_site(asmjit::Imm{raw(graph_.sites[site].offset)});
      }
    }
    const Label exit = on_demand(has_offset ? leave_and_unwind_ : unwind_);
    if (!has_offset || !is_last_detour) {
      self().jump(exit);
    }
  }

  Placed placed_;  // Reused, since clearing it costs more than filling it.
  ir::BlockId next_block_ = ir::no_block;
  bool may_copy_ = false;  // Whether a jump may be replaced by a copy of its target.
  Label direct_entry_;
  // Return with an exception; the second first adds the site in the scratch register to its
  // trail.
  Label unwind_;
  Label leave_and_unwind_;
  Buffer<regalloc::Move> parallel_;
  List<regalloc::Move> sequence_;
};

}  // namespace backstop::jit::backend
