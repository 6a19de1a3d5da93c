// The part of instruction selection that is the same on every processor: the walk (ir_walk.h),
// parameters, phis, calls and terminators. Constants are made afresh at each use.
//
// `Selector` is the processor's subclass. It gives a value as an argument (`in_register`,
// `any_operand`, `as_index`), appends an instruction (`emit`), and selects the other nodes.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <span>
#include <utility>

#include "jit/backend/ir_walk.h"
#include "jit/backend/selection.h"

namespace backstop::jit::backend {

// What an instruction asks of the allocator beyond a place for each operand.
struct Constraints {
  static constexpr uint8_t all = UINT8_MAX;

  bool is_result_moved = false;  // To wherever it is wanted, from `result_hint` if there is one.
  regalloc::Register result_hint = regalloc::no_register;
  uint8_t tied_arguments = 0;  // So many, from the first, are moved to the result.
  uint8_t first_late_argument = all;
};

template <typename Selector, typename Processor>
class SelectorBase : public IrWalk {
 public:
  explicit SelectorBase(const ir::Function& function)
      : IrWalk(function),
        selection_(function),
        machine_(selection_.machine),
        edge_positions_(function.blocks.size()) {
    machine_.instructions.reserve(node_count_ + node_count_ / 4);
    selection_.instructions.reserve(node_count_ + node_count_ / 4);
    machine_.operands.reserve(2 * node_count_);
    selection_.arguments.reserve(2 * node_count_);
    machine_.types.reserve(node_count_);
  }

  Selection<Processor> run() && {
    for (const ir::BlockId id : function_.blocks.indices()) {
      select_phis(id);
    }
    for (uint32_t number = function_.blocks.size(); number-- > 0;) {
      select_block(ir::BlockId{number});
    }

    reverse_from(0);
    const uint32_t last = machine_.instructions.size() - 1;
    for (regalloc::MachineBlock& block : machine_.blocks) {
      block.first = regalloc::InstructionId{last - raw(block.first)};
      block.last = regalloc::InstructionId{last - raw(block.last)};
    }
    return std::move(selection_);
  }

 protected:
  using Instruction = typename Processor::Instruction;
  using Argument = typename Processor::Argument;
  using Form = decltype(Instruction::form);
  using Op = ir::Op;

  regalloc::VirtualRegister result_of(Value value) {
    if (!is_wanted(value)) {
      facts_[value].result = machine_.types.append(node(value).type);
    }
    return facts_[value].result;
  }

  // In a register or a spill slot.
  Argument anywhere(Value value) {
    Argument argument = self().in_register(value);
    argument.needs_register = false;
    return argument;
  }

  Argument immediate_or_anywhere(Value value) {
    const std::optional<uint64_t> bits = function_.constant_bits(value);
    if (bits && is_integer(node(value).type)) {
      return {.kind = Argument::Kind::immediate, .number = static_cast<int64_t>(*bits)};
    }
    return anywhere(value);
  }

  Argument address_of(Value access) {
    const Offset offset = offset_of(access);
    return {.kind = Argument::Kind::memory,
            .size = rt::info(node(access).opcode).access_size,
            .shift = offset.shift,
            .base = self().in_register(input(access, 0)).base,
            .index = offset.index == ir::no_value ? regalloc::no_virtual_register
                                                  : self().in_register(offset.index).base,
            .site = node(access).site,
            .number = offset.displacement};
  }

  // In Selection::constants.
  uint32_t position_of(const ir::VectorBits& bits) {
    const auto [entry, is_new] = pool_.emplace(bits, selection_.constants.size());
    if (is_new) {
      selection_.constants.push_back(bits);
    }
    return entry->second;
  }

  // Returns the result's register, unless `result` is Type::none.
  [[gnu::always_inline]] regalloc::VirtualRegister append(const Instruction& instruction,
                                                          Type result,
                                                          std::span<const Argument> arguments,
                                                          Constraints constraints,
                                                          regalloc::Instruction effects) {
    using regalloc::Role;
    IndexList<regalloc::OperandId, regalloc::Operand>& operands = selection_.machine.operands;
    const uint32_t first_operand = operands.size();
    regalloc::VirtualRegister defined = regalloc::no_virtual_register;
    if (result != Type::none) {
      defined = selection_.machine.types.append(result);
      operands.append(
          {defined, Role::def, !constraints.is_result_moved, false, constraints.result_hint});
    }

    Instruction& appended = selection_.instructions[selection_.instructions.append(instruction)];
    appended.has_result = result != Type::none;
    appended.first_argument = selection_.arguments.size();
    appended.argument_count = static_cast<uint8_t>(arguments.size());
    for (size_t position = 0; position < arguments.size(); ++position) {
      const Argument& argument = arguments[position];
      const Role role = position >= constraints.first_late_argument ? Role::late_use : Role::use;
      if (is_allocated(argument.base)) {
        const bool is_tied =
            position < constraints.tied_arguments && argument.kind == Argument::Kind::value;
        operands.append({argument.base, role, argument.needs_register && !is_tied, is_tied,
                         argument.destination});
      }
      if (is_allocated(argument.index)) {
        operands.append({.value = argument.index, .role = role});
      }
      selection_.arguments.append(argument);
    }

    selection_.machine.instructions.append({regalloc::OperandId{first_operand},
                                            static_cast<uint8_t>(operands.size() - first_operand),
                                            effects.is_call, effects.clobbers});
    return defined;
  }

  Selection<Processor> selection_;

 private:
  Selector& self() { return static_cast<Selector&>(*this); }

  // Until `run` turns the whole list round, it is in reverse order.
  void select_block(ir::BlockId id) {
    block_ = id;
    machine_.blocks[id].last = regalloc::InstructionId{machine_.instructions.size()};
    const List<Value>& nodes = function_.blocks[id].nodes;
    for (auto value = nodes.rbegin(); value != nodes.rend(); ++value) {
      select_node(*value);
    }
    if (id == ir::entry_block) {
      select_entry();
    }
    machine_.blocks[id].first = regalloc::InstructionId{machine_.instructions.size() - 1};
  }

  void reverse_from(uint32_t first) {
    std::reverse(machine_.instructions.begin() + first, machine_.instructions.end());
    std::reverse(selection_.instructions.begin() + first, selection_.instructions.end());
  }

  void select_node(Value value) {
    if (facts_[value].is_absorbed || (!is_wanted(value) && !is_observable(node(value)))) {
      return;
    }
    epoch_ = facts_[value].epoch;
    const uint32_t first = machine_.instructions.size();
    const std::optional<Argument> result = select_operation(value);
    if (result && is_wanted(value)) {
      define(value, *result);
    }
    if (machine_.instructions.size() > first + 1) {
      reverse_from(first);
    }
  }

  std::optional<Argument> select_operation(Value value) {
    const ir::Node& selected = node(value);
    switch (selected.op) {
      case Op::numeric:
        return self().select_numeric(value);
      case Op::select:
        return self().select_choice(value);
      case Op::load:
        return self().select_load(value);
      case Op::atomic:
        return self().select_atomic(value);
      case Op::high_product:
        return self().select_high_product(value);
      case Op::call:
      case Op::call_reference:
      case Op::call_operation:
        return select_call(value);
      case Op::parameter:
        break;
      case Op::store:
        self().select_store(value);
        break;
      case Op::fence:
        self().emit({.form = Form::fence}, Type::none, {});
        break;
      case Op::trap_if:
        select_trap(value);
        break;
      case Op::poll:
        self().emit({.form = Form::poll, .site = selected.site}, Type::none, {});
        break;
      case Op::burn_fuel:
        self().emit({.form = Form::burn_fuel, .site = selected.site}, Type::none, {});
        break;
      case Op::leave_frame:
        self().emit({.form = Form::leave_frame}, Type::none,
                    std::array{self().any_operand(input(value, 0))});
        break;
      default:
        select_terminator(value);
    }
    return std::nullopt;
  }

  // The uses already name a register, so the instruction that made `result` is given that one.
  void define(Value value, const Argument& result) {
    const regalloc::Instruction& last = machine_.instructions.back();
    const bool is_fresh = raw(result.base) == machine_.types.size() - 1 && last.operand_count > 0 &&
                          machine_.operands[last.first_operand].role == regalloc::Role::def &&
                          machine_.operands[last.first_operand].value == result.base;
    if (!is_fresh) {
      self().emit({.form = Form::copy}, node(value).type, std::array{result});
    }
    machine_.operands[machine_.instructions.back().first_operand].value = facts_[value].result;
    machine_.types.pop_back();
  }

  void select_entry() {
    regalloc::Instruction entry{.first_operand = regalloc::OperandId{machine_.operands.size()}};
    for (const Value value : function_.blocks[ir::entry_block].nodes) {
      const ir::Node& parameter = node(value);
      if (parameter.op == Op::parameter) {
        const auto slot = static_cast<uint32_t>(parameter.immediate);
        machine_.operands.append({.value = result_of(value),
                                  .role = regalloc::Role::def,
                                  .needs_register = false,
                                  .hint = Processor::argument_register(slot, parameter.type)});
        ++entry.operand_count;
      }
    }
    machine_.instructions.append(entry);
    selection_.instructions.append({.form = Form::enter});
  }

  void select_phis(ir::BlockId id) {
    const ir::Block& block = function_.blocks[id];
    if (block.phis.empty()) {
      return;
    }
    machine_.blocks[id].first_phi = static_cast<uint32_t>(machine_.phis.size());
    machine_.blocks[id].phi_count = static_cast<uint32_t>(block.phis.size());
    for (const Value phi : block.phis) {
      machine_.phis.push_back({result_of(phi), static_cast<uint32_t>(machine_.phi_inputs.size())});
      machine_.phi_inputs.resize(machine_.phi_inputs.size() + block.predecessors.size());
    }
    for (uint32_t edge = 0; edge < block.predecessors.size(); ++edge) {
      edge_positions_[block.predecessors[edge]] = edge;
    }
  }

  // For the jump that ends the block.
  void select_phi_inputs() {
    const ir::BlockId target = function_.blocks[block_].successors.front();
    const uint32_t edge = edge_positions_[block_];
    const std::span<const regalloc::Phi> phis = machine_.phis_of(target);
    for (size_t position = 0; position < phis.size(); ++position) {
      machine_.phi_inputs[phis[position].first_input + edge] =
          self().in_register(input(function_.blocks[target].phis[position], edge)).base;
    }
  }

  Argument select_call(Value value) {
    const ir::Node& call = node(value);
    const bool has_callee = call.op == Op::call_reference || call.op == Op::tail_call_reference;
    Buffer<Argument>& arguments = call_arguments_;
    arguments.clear();
    uint32_t slot = 0;
    for (const Value operand : function_.operands(value)) {
      const Type type = node(operand).type;
      Argument argument = immediate_or_anywhere(operand);
      if (call.op == Op::ret) {
        argument.destination = Processor::result_register(type);
      } else if (has_callee && arguments.empty()) {
        argument.destination = Processor::registers.general.scratch;
      } else {
        argument.destination = Processor::argument_register(slot++, type);
      }
      arguments.append(argument);
    }

    const bool returns = !is_terminator(call.op);
    return self().emit({.form = returns ? Form::call : Form::exit,
                        .op = call.op,
                        .propagates = call.propagates,
                        .site = call.site,
                        .immediate = call.immediate},
                       is_wanted(value) ? call.type : Type::none, arguments, {.is_call = returns});
  }

  void select_trap(Value value) {
    const ir::Node& trap = node(value);
    const bool has_subject = trap.operand_count > 1;
    const Argument subject = has_subject ? immediate_or_anywhere(input(value, 1)) : Argument{};
    self().emit_conditional({.form = Form::trap_if, .site = trap.site, .immediate = trap.immediate},
                            input(value, 0), {&subject, has_subject ? 1U : 0U});
  }

  void select_terminator(Value value) {
    const ir::Node& terminator = node(value);
    Instruction exit{.form = Form::exit,
                     .op = terminator.op,
                     .site = terminator.site,
                     .immediate = terminator.immediate};
    switch (terminator.op) {
      case Op::ret:
      case Op::tail_call:
      case Op::tail_call_reference:
        select_call(value);
        return;
      case Op::branch:
        self().emit_conditional(exit, input(value, 0), {});
        return;
      case Op::jump_table:
        self().emit(exit, Type::none, std::array{self().as_index(input(value, 0))});
        return;
      case Op::unwind:
        if (terminator.operand_count != 0) {
          self().emit(exit, Type::none, std::array{self().any_operand(input(value, 0))});
          return;
        }
        break;
      case Op::jump:
        select_phi_inputs();
        break;
      case Op::on_throw:
        exit.condition = Processor::threw;
        break;
      default:
        break;
    }
    self().emit(exit, Type::none, {});
  }

  regalloc::MachineFunction& machine_;
  // For a block that jumps to a merge: its position among the predecessors.
  IndexList<ir::BlockId, uint32_t> edge_positions_;
  Buffer<Argument> call_arguments_;
  std::map<ir::VectorBits, uint32_t> pool_;
};

}  // namespace backstop::jit::backend
