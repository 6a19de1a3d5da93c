// Blocks, loops and branches.

#include <utility>

#include "jit/ir/translate/translator.h"

namespace backstop::jit::ir {

Translator::Label& Translator::open_label(const Instruction& instruction, Types carried) {
  const size_t height = stack_.size() - instruction.block.params.size();
  if (leads_to_loop_entry(instruction)) {
    park_operands(height);
  }
  labels_.push_back({.opcode = instruction.opcode,
                     .height = height,
                     .first_carried = add_variables(carried),
                     .carried_count = static_cast<uint32_t>(carried.size())});
  return labels_.back();
}

// Only the label reads these variables, so they may be set before a branch that is not taken.
BlockId Translator::carry_to(Label& label) {
  for (uint32_t position = 0; position < label.carried_count; ++position) {
    builder_.set(Variable{raw(label.first_carried) + position},
                 peek(label.carried_count - 1 - position));
  }
  if (label.target == no_block) {
    label.target = builder_.add_block();
  }
  return label.target;
}

void Translator::start_label(const Label& label) {
  if (label.opcode == rt::Opcode::loop) {
    builder_.start_loop(label.target);
  } else {
    builder_.start(label.target);
  }
  stack_.resize(label.height);
  for (uint32_t position = 0; position < label.carried_count; ++position) {
    push(builder_.get(Variable{raw(label.first_carried) + position}));
  }
}

void Translator::finish_arm(const Instruction& instruction) {
  if (instruction.falls_through) {
    builder_.jump(carry_to(labels_.back()));
  }
  stack_.resize(labels_.back().height);
}

void Translator::open_loop(const Instruction& instruction) {
  const bool leads_to_entry = leads_to_loop_entry(instruction);
  Label& loop = open_label(instruction, instruction.block.params);
  builder_.jump(carry_to(loop));
  if (leads_to_entry) {
    start_entered_loop(loop);
  } else {
    start_label(loop);
  }
  if (unit_.source.options.polls_loops_of(module_)) {
    builder_.append({.op = Op::poll, .site = builder_.site()});
  }
  burn_fuel();
  ++loop_depth_;
}

void Translator::open_if(const Instruction& instruction) {
  const Value condition = pop();
  Label& label = open_label(instruction, instruction.block.results);
  for (size_t depth = instruction.block.params.size(); depth-- > 0;) {
    label.else_params.push_back(peek(depth));
  }
  label.alternative = builder_.add_block();
  builder_.jump_unless(condition, label.alternative);
}

void Translator::start_else(Label& label) {
  builder_.start(std::exchange(label.alternative, no_block));
  for (const Value param : label.else_params) {
    push(param);
  }
}

void Translator::close_label(const Instruction& instruction) {
  Label& label = labels_.back();
  const bool is_loop = label.opcode == rt::Opcode::loop;
  const bool is_try = label.region != rt::no_region;
  const bool merges = !is_loop && (label.target != no_block || label.alternative != no_block);
  if (is_loop) {
    --loop_depth_;
  }

  if (merges || is_try) {
    finish_arm(instruction);
    if (is_try) {
      close_try(label);
    } else if (label.alternative != no_block) {
      start_else(label);
      builder_.jump(carry_to(label));
    }
  }
  if (!is_loop && label.target != no_block) {
    start_label(label);
  } else if (!instruction.falls_through) {
    // Nothing leads here, but the decoder goes on.
    builder_.start(builder_.add_block());
    stack_.resize(label.height);
    for (const rt::ValueType result : instruction.block.results) {
      push(builder_.function().zero(type_of(result)));
    }
  }
  labels_.pop_back();
}

void Translator::branch_table(const Instruction& instruction) {
  // A few comparisons are cheaper than an indirect jump, and easier to predict.
  constexpr size_t most_comparisons = 3;

  const Value index = pop();
  const auto target = [&](rt::LabelDepth depth) {
    Label& named = label(depth);
    return std::exchange(named.last_table, offset_) == offset_ ? named.target : carry_to(named);
  };

  const BlockId otherwise = target(instruction.first<rt::LabelDepth>());
  List<BlockId> targets;
  List<uint32_t> cases;
  for (const rt::LabelDepth depth : instruction.labels) {
    if (target(depth) != otherwise) {
      cases.push_back(static_cast<uint32_t>(targets.size()));
    }
    targets.push_back(target(depth));
  }

  if (cases.size() <= most_comparisons) {
    // The subtraction that made a switch start at zero can then go.
    const Function& function = builder_.function();
    const std::optional<uint64_t> bias = function.nodes[index].is(rt::Opcode::i32_sub)
                                             ? function.constant_bits(function.operand(index, 1))
                                             : std::nullopt;
    const Value tested = bias ? function.operand(index, 0) : index;
    for (const uint32_t position : cases) {
      builder_.jump_if(builder_.integer(rt::Opcode::i32_eq, tested, position + bias.value_or(0)),
                       targets[position]);
    }
    builder_.jump(otherwise);
  } else {
    builder_.jump_if(builder_.integer(rt::Opcode::i32_ge_u, index, targets.size()), otherwise);
    builder_.jump_table(index, targets);
  }
}

}  // namespace backstop::jit::ir
