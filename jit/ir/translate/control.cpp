// Blocks, loops and branches.

#include <algorithm>
#include <array>
#include <utility>

#include "jit/ir/integer_ops.h"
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

void Translator::jump_to(Label& label) {
  label.runs += flow_.leave();
  builder_.jump(carry_to(label));
}

void Translator::branch_if(const Instruction& instruction) {
  const Value condition = pop();
  Label& target = label(instruction.first<rt::LabelDepth>());
  const uint32_t taken = flow_.pass(offset_);
  target.runs += taken;
  jump_when(condition, true, carry_to(target), taken);
}

// Jumps if the condition is as `holds` says, which it was `taken` times.
//
// Where both of two comparisons nearly always come out one way, a branch for each is as easy to
// predict as one for the two, and saves making numbers of them.
void Translator::jump_when(Value condition, bool holds, BlockId target, uint32_t taken) {
  constexpr uint32_t least_bias = 8;
  const Function& function = builder_.function();
  const uint32_t passed = flow_.runs();
  const auto jump = [&](Value tested, bool when) {
    if (when) {
      builder_.count(std::array{taken, passed});
      builder_.jump_if(tested, target);
    } else {
      builder_.count(std::array{passed, taken});
      builder_.jump_unless(tested, target);
    }
  };
  if (passed / least_bias <= taken) {
    return jump(condition, holds);
  }

  const bool is_negation = function.nodes[condition].is(rt::Opcode::i32_eq) &&
                           function.constant_bits(function.operand(condition, 1)) == 0;
  const Value pair = is_negation ? function.operand(condition, 0) : condition;
  const bool when = holds != is_negation;
  const auto compares = [&](Value value) { return is_comparison(function.nodes[value]); };
  if (!function.nodes[pair].is(when ? rt::Opcode::i32_or : rt::Opcode::i32_and) ||
      !std::ranges::all_of(function.operands(pair), compares)) {
    return jump(condition, holds);
  }
  jump(function.operand(pair, 0), when);
  // Made again, to lie in the block of its branch.
  const Value second = function.operand(pair, 1);
  jump(builder_.numeric(function.nodes[second].opcode,
                        {function.operand(second, 0), function.operand(second, 1)}),
       when);
}

void Translator::start_label(const Label& label) {
  if (label.opcode == rt::Opcode::loop) {
    builder_.start_loop(label.target);
  } else {
    builder_.start(label.target);
    flow_.continue_with(label.runs);
  }
  stack_.resize(label.height);
  for (uint32_t position = 0; position < label.carried_count; ++position) {
    push(builder_.get(Variable{raw(label.first_carried) + position}));
  }
}

void Translator::finish_arm(const Instruction& instruction) {
  if (instruction.falls_through) {
    jump_to(labels_.back());
  }
  stack_.resize(labels_.back().height);
}

void Translator::open_loop(const Instruction& instruction) {
  const bool leads_to_entry = leads_to_loop_entry(instruction);
  Label& loop = open_label(instruction, instruction.block.params);
  const uint32_t entries = flow_.leave();
  flow_.continue_with(flow_.profile().count_at(offset_));
  const std::array counts{entries, flow_.runs()};
  builder_.count(counts);
  builder_.jump(carry_to(loop));
  if (leads_to_entry) {
    start_entered_loop(loop, counts);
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
  label.else_runs = flow_.pass(offset_);
  jump_when(condition, false, label.alternative, label.else_runs);
}

void Translator::start_else(Label& label) {
  builder_.start(std::exchange(label.alternative, no_block));
  flow_.continue_with(label.else_runs);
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
      jump_to(label);
    }
  }
  if (!is_loop && label.target != no_block) {
    start_label(label);
  } else if (!instruction.falls_through) {
    // Nothing leads here, but the decoder goes on.
    builder_.start(builder_.add_block());
    flow_.continue_with(0);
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
  uint32_t total = 0;
  const auto count = [&](rt::LabelDepth depth, size_t position) {
    const uint32_t runs = flow_.profile().count_at(rt::Profile::case_offset(offset_, position));
    label(depth).runs += runs;
    total += runs;
    return runs;
  };

  const BlockId otherwise = target(instruction.first<rt::LabelDepth>());
  uint32_t default_runs = count(instruction.first<rt::LabelDepth>(), instruction.labels.size());
  List<BlockId> targets;
  List<uint32_t> counts;
  List<uint32_t> cases;
  for (const rt::LabelDepth depth : instruction.labels) {
    const auto position = static_cast<uint32_t>(targets.size());
    targets.push_back(target(depth));
    counts.push_back(count(depth, position));
    if (targets.back() != otherwise) {
      cases.push_back(position);
    } else {
      default_runs += counts.back();
    }
  }

  flow_.continue_with(total);
  if (cases.size() <= most_comparisons) {
    compare_cases(index, cases, targets, counts);
    builder_.jump(otherwise);
  } else {
    // The profile does not tell an index past the table from one of its gaps.
    const uint32_t outside = default_runs / 2;
    builder_.count(std::array{outside, total - outside});
    builder_.jump_if(builder_.integer(rt::Opcode::i32_ge_u, index, targets.size()), otherwise);
    builder_.jump_table(index, targets, counts);
  }
}

void Translator::compare_cases(Value index, std::span<const uint32_t> cases,
                               std::span<const BlockId> targets, std::span<const uint32_t> counts) {
  // The subtraction that made a switch start at zero can go.
  const Function& function = builder_.function();
  const std::optional<uint64_t> bias = function.nodes[index].is(rt::Opcode::i32_sub)
                                           ? function.constant_bits(function.operand(index, 1))
                                           : std::nullopt;
  const Value tested = bias ? function.operand(index, 0) : index;
  uint32_t left = flow_.leave();
  for (const uint32_t position : cases) {
    left -= counts[position];
    builder_.count(std::array{counts[position], left});
    builder_.jump_if(builder_.integer(rt::Opcode::i32_eq, tested, position + bias.value_or(0)),
                     targets[position]);
  }
}

}  // namespace backstop::jit::ir
