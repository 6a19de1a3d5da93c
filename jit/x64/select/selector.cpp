#include "jit/x64/select/selector.h"

#include <algorithm>
#include <utility>

namespace backstop::jit::x64 {

using namespace ir;
using regalloc::InstructionId;
using regalloc::Role;

Selection select_instructions(const Function& function) {
  return Selector{function}.run();
}

Selector::Selector(const Function& function)
    : function_(function),
      selection_(function),
      machine_(selection_.machine),
      facts_(function.nodes.size()),
      edge_positions_(function.blocks.size()) {}

Selection Selector::run() && {
  gather_facts();
  for (const BlockId id : function_.blocks.indices()) {
    select_phis(id);
  }
  for (uint32_t number = function_.blocks.size(); number-- > 0;) {
    select_block(BlockId{number});
  }

  reverse_from(0);
  const uint32_t last = machine_.instructions.size() - 1;
  for (regalloc::MachineBlock& block : machine_.blocks) {
    block.first = InstructionId{last - raw(block.first)};
    block.last = InstructionId{last - raw(block.last)};
  }
  return std::move(selection_);
}

void Selector::gather_facts() {
  uint32_t epoch = 0;
  uint32_t count = 0;
  for (const BlockId id : function_.blocks.indices()) {
    const Block& block = function_.blocks[id];
    for (const List<Value>* values : {&block.phis, &block.nodes}) {
      for (const Value value : *values) {
        ++count;
        facts_[value].block = id;
        const uint32_t before = std::exchange(epoch, epoch + (is_observable(node(value)) ? 1 : 0));
        facts_[value].epoch = node(value).op == Op::load ? epoch : before;
        for (const Value operand : function_.operands(value)) {
          ++facts_[operand].uses;
        }
      }
    }
  }
  machine_.instructions.reserve(count + count / 4);
  selection_.instructions.reserve(count + count / 4);
  machine_.operands.reserve(2 * count);
  selection_.arguments.reserve(2 * count);
}

// Until `run` turns the whole list round, it is in reverse order.
void Selector::select_block(BlockId id) {
  block_ = id;
  machine_.blocks[id].last = InstructionId{machine_.instructions.size()};
  const List<Value>& nodes = function_.blocks[id].nodes;
  for (auto value = nodes.rbegin(); value != nodes.rend(); ++value) {
    const uint32_t first = machine_.instructions.size();
    select_node(*value);
    reverse_from(first);
  }
  if (id == entry_block) {
    select_entry();
  }
  machine_.blocks[id].first = InstructionId{machine_.instructions.size() - 1};
}

void Selector::reverse_from(uint32_t first) {
  std::reverse(machine_.instructions.begin() + first, machine_.instructions.end());
  std::reverse(selection_.instructions.begin() + first, selection_.instructions.end());
}

void Selector::select_node(Value value) {
  const Facts& facts = facts_[value];
  const bool is_wanted = facts.result != regalloc::no_virtual_register;
  if (facts.is_absorbed || (!is_wanted && !is_observable(node(value)))) {
    return;
  }
  epoch_ = facts.epoch;
  const std::optional<Argument> result = select_operation(value);
  if (result && is_wanted) {
    define(value, *result);
  }
}

std::optional<Argument> Selector::select_operation(Value value) {
  const Node& selected = node(value);
  switch (selected.op) {
    case Op::parameter:
      return std::nullopt;
    case Op::numeric:
      if (sets_flags(selected)) {
        return emit({.form = Form::set_condition, .condition = compare(value, true)}, Type::i32,
                    {});
      }
      for (const auto family : {&Selector::select_integer, &Selector::select_float,
                                &Selector::select_conversion, &Selector::select_lanes}) {
        if (const std::optional<Argument> result = (this->*family)(value)) {
          return result;
        }
      }
      return select_vector(value);
    case Op::select:
      return select_choice(value);
    case Op::load:
      return select_load(value);
    case Op::store:
      select_store(value);
      return std::nullopt;
    case Op::atomic:
      return select_atomic(value);
    case Op::fence:
      emit({.form = Form::fence}, Type::none, {});
      return std::nullopt;
    case Op::high_product:
      return widening(selected.immediate != 0 ? Inst::kIdImul : Inst::kIdMul, reg::rdx,
                      anywhere(input(value, 0)), anywhere(input(value, 1)));
    case Op::trap_if:
      select_trap(value);
      return std::nullopt;
    case Op::poll:
    case Op::burn_fuel:
      emit({.form = selected.op == Op::poll ? Form::poll : Form::burn_fuel, .site = selected.site},
           Type::none, {});
      return std::nullopt;
    case Op::leave_frame:
      emit(Form::leave_frame, Inst::kIdNone, Type::none, {any_operand(input(value, 0))});
      return std::nullopt;
    case Op::call:
    case Op::call_reference:
    case Op::call_operation:
      return select_call(value);
    default:
      select_terminator(value);
      return std::nullopt;
  }
}

// The uses already name a register, so the instruction that made `result` is given that one.
void Selector::define(Value value, const Argument& result) {
  const regalloc::Instruction& last = *(machine_.instructions.end() - 1);
  const bool is_fresh = raw(result.base) == machine_.types.size() - 1 && last.operand_count > 0 &&
                        machine_.operands[last.first_operand].role == Role::def &&
                        machine_.operands[last.first_operand].value == result.base;
  if (!is_fresh) {
    emit(Form::copy, Inst::kIdNone, node(value).type, {result});
  }
  machine_.operands[(machine_.instructions.end() - 1)->first_operand].value = facts_[value].result;
  machine_.types.resize(machine_.types.size() - 1, Type::none);
}

Argument Selector::emit(Instruction instruction, Type result, std::span<const Argument> arguments,
                        regalloc::Instruction effects) {
  const Form form = instruction.form;
  effects.first_operand = regalloc::OperandId{machine_.operands.size()};
  Argument defined{.size = size_of(result)};
  if (result != Type::none) {
    defined.base = machine_.types.append(result);
    const bool is_moved = form == Form::call || form == Form::constant || form == Form::widening ||
                          form == Form::atomic;
    Register hint = form == Form::call ? result_register(result) : regalloc::no_register;
    if (form == Form::widening) {
      hint = static_cast<Register>(instruction.immediate);
    } else if (form == Form::atomic) {
      hint = reg::rax;
    }
    machine_.operands.append({defined.base, Role::def, !is_moved, false, hint});
  }

  instruction.result_size = defined.size;
  instruction.first_argument = static_cast<uint32_t>(selection_.arguments.size());
  instruction.argument_count = static_cast<uint8_t>(arguments.size());
  const bool ties_all = form == Form::commutative || form == Form::select || form == Form::copy;
  for (const Argument& argument : arguments) {
    const bool is_first = &argument == arguments.data();
    const bool is_late = form == Form::atomic ||
                         (!is_first && (form == Form::destructive || form == Form::widening));
    const bool is_tied = argument.kind == Argument::Kind::value &&
                         (ties_all || (is_first && form == Form::destructive));
    for (const VirtualRegister used : {argument.base, argument.index}) {
      if (is_allocated(used)) {
        machine_.operands.append({used, is_late ? Role::late_use : Role::use,
                                  argument.needs_register && !is_tied, is_tied,
                                  argument.destination});
      }
    }
    selection_.arguments.push_back(argument);
  }

  effects.operand_count =
      static_cast<uint8_t>(machine_.operands.size() - raw(effects.first_operand));
  machine_.instructions.append(effects);
  selection_.instructions.append(instruction);
  return defined;
}

}  // namespace backstop::jit::x64
