// Branches and returns, and the values that they carry.

#include <utility>
#include <vector>

#include "interp/translator/translator.h"

namespace backstop::interp {

using rt::Opcode;
using rt::Representation;

Label Translator::aim_at(Block& target) {
  target.is_targeted = true;
  return target.label;
}

void Translator::set_landing(rt::ClauseId clause, Label label, uint32_t first_slot) {
  const uint32_t index = translation_.first_landing[clause.region] + clause.position;
  translation_.landings[index].first_slot = first_slot;
  landing_labels_[index] = label;
}

// Several values move as one range, so that a branch is a few steps whatever it carries.
void Translator::prepare_values(const Block& target) {
  if (target.arity > 1 || (is_function(target) && function_.type->result_slots > 1)) {
    emitter_.settle(emitter_.height() - target.arity, emitter_.height());
  }
}

bool Translator::is_plain_jump(const Block& target) const {
  return !is_function(target) && emitter_.is_in_place(target.arity, target.first_slot);
}

// After prepare_values this leaves the operand stack as it is, so it can be one path of several.
void Translator::branch(Block& target) {
  prepare_values(target);
  if (is_function(target)) {
    return return_results();
  }
  emitter_.copy_top(target.arity, target.first_slot);
  emitter_.jump(aim_at(target));
}

void Translator::return_results() {
  const uint32_t slots = function_.type->result_slots;
  if (slots == 0) {
    emitter_.emit(step_for(Operation::return_nothing).add(layout_.link_slot));
  } else if (slots == 1) {
    Step step = step_for(Operation::return_value);
    emitter_.duplicate();
    emitter_.take(step, Representation::i64);
    emitter_.emit(step.add(layout_.link_slot));
  } else {
    const uint32_t first = emitter_.next_home() - slots;
    emitter_.emit(step_for(Operation::return_range).add(layout_.link_slot).add(first).add(slots));
  }
}

void Translator::branch_if(Block& target, const Step& condition, bool when) {
  prepare_values(target);
  if (is_plain_jump(target)) {
    emitter_.branch(condition, when, aim_at(target));
  } else {
    const Label not_taken = emitter_.new_label();
    emitter_.branch(condition, !when, not_taken);
    branch(target);
    emitter_.bind(not_taken);
  }
  count_runs();
}

void Translator::branch_on_null(const Instruction& instruction) {
  // The branch does not carry the reference, which waits at home above the values that it does.
  const uint32_t top = emitter_.height() - 1;
  emitter_.settle(top, top + 1);
  emitter_.duplicate();
  const Step is_present = emitter_.take_condition(Opcode::i64_eqz);
  emitter_.drop();
  branch_if(target_of(instruction), is_present, false);
  emitter_.push_slot(emitter_.next_home(), Representation::ref);
}

void Translator::branch_on_reference(const Instruction& instruction) {
  emitter_.duplicate();
  if (instruction.opcode == Opcode::br_on_non_null) {
    branch_if(target_of(instruction), emitter_.take_condition(Opcode::i64_eqz), true);
    emitter_.drop();
  } else {
    data_.test_type(instruction.type);
    branch_if(target_of(instruction), emitter_.take_condition(),
              instruction.opcode == Opcode::br_on_cast);
  }
}

void Translator::branch_table(const Instruction& instruction) {
  const Step step = emitter_.take_table_index(static_cast<uint32_t>(instruction.labels.size()));
  // All targets take the same values. At home, they are in place for any target or for none.
  const uint32_t arity = target_of(instruction).arity;
  emitter_.settle(emitter_.height() - arity, emitter_.height());
  const uint32_t first_slot = emitter_.home(emitter_.height() - arity);

  std::vector<Label> labels;
  std::vector<std::pair<Block*, rt::CodeOffset>> stubbed;
  const auto add_target = [&](Block& target) {
    if (is_last_tier() && !is_function(target) && (arity == 0 || target.first_slot == first_slot)) {
      labels.push_back(aim_at(target));
      return;
    }
    if (!target.table_stub) {
      target.table_stub = emitter_.new_label();
      stubbed.emplace_back(&target, rt::Profile::case_offset(instruction.offset, labels.size()));
    }
    labels.push_back(*target.table_stub);
  };
  for (const rt::LabelDepth depth : instruction.labels) {
    add_target(block_at(depth));
  }
  add_target(target_of(instruction));

  emitter_.jump_table(step, labels);
  for (const auto& [target, offset] : stubbed) {
    emitter_.bind(*std::exchange(target->table_stub, std::nullopt));
    emitter_.begin({offset, body_.call}, body_.region_of(instruction));
    count_runs();
    branch(*target);
  }
}

}  // namespace backstop::interp
