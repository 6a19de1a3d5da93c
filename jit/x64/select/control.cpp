// Parameters, phis, calls and terminators.

#include "jit/x64/select/selector.h"

namespace backstop::jit::x64 {

using namespace ir;

void Selector::select_entry() {
  regalloc::Instruction entry{.first_operand = regalloc::OperandId{machine_.operands.size()}};
  for (const Value value : function_.blocks[entry_block].nodes) {
    const Node& parameter = node(value);
    if (parameter.op == Op::parameter) {
      const auto slot = static_cast<uint32_t>(parameter.immediate);
      machine_.operands.append({.value = result_of(value),
                                .role = regalloc::Role::def,
                                .needs_register = false,
                                .hint = argument_register(slot, parameter.type)});
      ++entry.operand_count;
    }
  }
  machine_.instructions.append(entry);
  selection_.instructions.append({.form = Form::enter});
}

void Selector::select_phis(BlockId id) {
  const Block& block = function_.blocks[id];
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
void Selector::select_phi_inputs(BlockId id) {
  const BlockId target = function_.blocks[id].successors.front();
  const uint32_t edge = edge_positions_[id];
  const List<Value>& phis = function_.blocks[target].phis;
  for (size_t position = 0; position < phis.size(); ++position) {
    machine_.phi_inputs[machine_.phis_of(target)[position].first_input + edge] =
        in_register(input(phis[position], edge)).base;
  }
}

Argument Selector::select_call(Value value) {
  const Node& call = node(value);
  const bool has_callee = call.op == Op::call_reference || call.op == Op::tail_call_reference;
  List<Argument> arguments;
  arguments.reserve(call.operand_count);
  uint32_t slot = 0;
  for (const Value operand : function_.operands(value)) {
    const Type type = node(operand).type;
    const std::optional<uint64_t> bits = function_.constant_bits(operand);
    Argument argument =
        bits && is_integer(type) ? immediate(static_cast<int64_t>(*bits)) : anywhere(operand);
    if (call.op == Op::ret) {
      argument.destination = result_register(type);
    } else {
      argument.destination =
          has_callee && arguments.empty() ? reg::scratch : argument_register(slot++, type);
    }
    arguments.push_back(argument);
  }

  const bool returns = !is_terminator(call.op);
  const bool has_result = facts_[value].result != regalloc::no_virtual_register;
  return emit({.form = returns ? Form::call : Form::exit,
               .op = call.op,
               .propagates = call.propagates,
               .site = call.site,
               .immediate = call.immediate},
              has_result ? call.type : Type::none, arguments, {.is_call = returns});
}

void Selector::select_trap(Value value) {
  const Node& trap = node(value);
  List<Argument> subject;
  if (trap.operand_count > 1) {
    const std::optional<uint64_t> bits = function_.constant_bits(input(value, 1));
    subject.push_back(bits ? immediate(static_cast<int64_t>(*bits)) : anywhere(input(value, 1)));
  }
  emit({.form = Form::trap_if,
        .condition = set_flags(input(value, 0)),
        .site = trap.site,
        .immediate = trap.immediate},
       Type::none, subject);
}

void Selector::select_terminator(Value value) {
  const Node& terminator = node(value);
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
    case Op::jump_table:
      emit(exit, Type::none, std::array{resized(in_register(input(value, 0)), sizeof(uint64_t))});
      return;
    case Op::unwind:
      if (terminator.operand_count != 0) {
        emit(exit, Type::none, std::array{any_operand(input(value, 0))});
        return;
      }
      break;
    case Op::jump:
      select_phi_inputs(block_);
      break;
    case Op::branch:
      exit.condition = set_flags(input(value, 0));
      break;
    case Op::on_throw:
      exit.condition = Condition::kC;
      break;
    default:
      break;
  }
  emit(exit, Type::none, {});
}

}  // namespace backstop::jit::x64
