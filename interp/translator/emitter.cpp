#include "interp/translator/emitter.h"

#include <algorithm>
#include <utility>

#include "interp/algebra.h"
#include "interp/handlers/catalogue.h"
#include "runtime/exec/slot.h"

namespace backstop::interp {

using rt::Representation;

namespace {

// At most this many operands are away from home, which bounds the search in `set_local`.
constexpr uint32_t max_deferred = 16;

bool is_call(Operation operation) {
  return operation == Operation::call || operation == Operation::call_reference;
}

// The same branch, taken in the opposite case.
Shape negated(Shape shape) {
  if (const auto opposite = opposite_of(opcode_of(shape.operation))) {
    shape.operation = operation_of(*opposite);
    return shape;
  }
  return shape.with(shape.sink == Sink::branch_if_true ? Sink::branch_if_false
                                                       : Sink::branch_if_true);
}

// All branches that compare an i32 with a constant become one operation, which fuses with more
// than twelve could.
void turn_into_range_test(Step& branch) {
  Step test = branch;
  rt::Opcode comparison = opcode_of(branch.shape.operation);
  uint32_t constant = 0;
  if (comparison == rt::Opcode::i32_eqz) {
    comparison =
        branch.shape.sink == Sink::branch_if_true ? rt::Opcode::i32_eq : rt::Opcode::i32_ne;
  } else if (branch.shape.sources[1] == Source::immediate) {
    constant = test.words[--test.size];
  } else {
    return;
  }
  if (const auto range = range_of(comparison, constant)) {
    test.shape = {Operation::in_range, {branch.shape.sources[0]}, Sink::branch_if_true};
    branch = test.add(*range);
  }
}

}  // namespace

void Emitter::begin(const rt::Instruction& instruction) {
  offset_ = instruction.offset;
  region_ = instruction.region;
}

uint32_t Emitter::home(uint32_t position) const {
  return position < height() ? operands_[position].home : next_home_;
}

void Emitter::push(Operand operand) {
  operands_.push_back(operand);
  next_home_ += operand.width;
  frame_slots_ = std::max(frame_slots_, next_home_);
}

void Emitter::limit_deferred() {
  for (; settled_height_ + max_deferred <= height(); ++settled_height_) {
    settle(operands_[settled_height_]);
  }
}

void Emitter::push_constant(uint64_t bits) {
  limit_deferred();
  push({next_home_, nowhere, 1, bits});
}

void Emitter::push_slot(uint32_t slot, Representation type) {
  limit_deferred();
  push({next_home_, slot, rt::slot_count(type), 0});
}

void Emitter::push_homes(std::span<const rt::ValueType> types) {
  for (const rt::ValueType type : types) {
    push_slot(next_home_, type.representation());
  }
}

void Emitter::duplicate() {
  keep_results_in_slots();
  Operand operand = operands_.back();
  operand.home = next_home_;
  push(operand);
}

void Emitter::drop_to(uint32_t new_height) {
  next_home_ = home(new_height);
  operands_.resize(new_height);
  settled_height_ = std::min(settled_height_, new_height);
}

std::optional<uint64_t> Emitter::top_constant() const {
  const Operand& top = operands_.back();
  return top.slot == nowhere ? std::optional(top.constant) : std::nullopt;
}

Emitter::Accumulator& Emitter::accumulator_for(Representation type) {
  if (type == Representation::f32) {
    return accumulators_[1];
  }
  return accumulators_[type == Representation::f64 ? 2 : 0];
}

void Emitter::overwrite(uint32_t first_slot, uint32_t count) {
  for (Accumulator& accumulator : accumulators_) {
    if (accumulator.slot >= first_slot && accumulator.slot < first_slot + count) {
      accumulator = {};
    }
  }
}

void Emitter::keep_results_in_slots() {
  for (Accumulator& accumulator : accumulators_) {
    accumulator.producer = nowhere;
  }
}

void Emitter::emit(Step step) {
  step.offset = offset_;
  step.region = region_;
  list_.steps.push_back(step);
  last_result_.reset();
}

void Emitter::copy(const Operand& operand, uint32_t slot) {
  if (operand.slot == slot) {
    return;
  }
  Step step = step_for(operand.width == 1 ? Operation::copy : Operation::copy_vector);
  if (operand.slot == nowhere) {
    step.shape.sources[0] = Source::immediate;
    step.add(operand.constant);
  } else if (operand.width == 1 && accumulator_for(Representation::i64).slot == operand.slot) {
    step.shape.sources[0] = Source::accumulator;
  } else {
    step.add(operand.slot);
  }
  emit(step.add(slot));
  overwrite(slot, operand.width);
}

void Emitter::settle(Operand& operand) {
  copy(operand, operand.home);
  operand.slot = operand.home;
}

void Emitter::settle(uint32_t first, uint32_t end) {
  for (uint32_t position = std::max(first, settled_height_); position < end; ++position) {
    settle(operands_[position]);
  }
}

uint32_t Emitter::take_range(uint32_t count) {
  const uint32_t first = height() - count;
  settle(first, height());
  drop_to(first);
  return next_home_;
}

void Emitter::choose_sources(Shape& shape, std::span<Operand> operands,
                             std::span<const Representation> types) {
  bool uses_accumulator = false;
  // From the last, which is the most likely to be a result that needs no slot.
  for (size_t index = operands.size(); index-- > 0;) {
    if (operands[index].slot == nowhere) {
      shape.sources[index] = Source::immediate;
    } else if (!uses_accumulator && operands[index].width == 1 &&
               accumulator_for(types[index]).slot == operands[index].slot) {
      shape.sources[index] = Source::accumulator;
      uses_accumulator = true;
    }
  }

  if (is_opcode(shape.operation) &&
      (shape.sources[0] == Source::immediate || shape.sources[1] == Source::accumulator)) {
    if (const auto mirror = mirror_of(opcode_of(shape.operation))) {
      shape.operation = operation_of(*mirror);
      std::swap(shape.sources[0], shape.sources[1]);
      std::swap(operands[0], operands[1]);
    }
  }
}

// Falls back on slots until the shape has a handler: first for the accumulator, which is free.
void Emitter::weaken_sources(Shape& shape, std::span<Operand> operands) {
  if (shape.sources == Sources{} || has_handler(shape)) {
    return;
  }
  std::ranges::replace(shape.sources, Source::accumulator, Source::slot);
  for (size_t index = 0; index < operands.size() && !has_handler(shape); ++index) {
    if (shape.sources[index] == Source::immediate) {
      settle(operands[index]);
      shape.sources[index] = Source::slot;
    }
  }
}

void Emitter::take(Step& step, std::span<const Representation> types) {
  const std::span<Operand> operands = std::span(operands_).last(types.size());
  const uint32_t first_home = home(height() - types.size());
  choose_sources(step.shape, operands, types);
  weaken_sources(step.shape, operands);

  for (size_t index = 0; index < operands.size(); ++index) {
    const Operand& operand = operands[index];
    const Representation type = types[index];
    const Source source = step.shape.sources[index];
    if (source == Source::slot) {
      step.add(operand.slot);
    } else if (source == Source::immediate) {
      if (type == Representation::i32 || type == Representation::f32) {
        step.add(static_cast<uint32_t>(operand.constant));
      } else {
        step.add(operand.constant);
      }
    } else if (const uint32_t producer = accumulator_for(type).producer;
               operand.is_home() && producer != nowhere) {
      list_.steps[producer].shape.sink = Sink::accumulator;
    }
  }
  drop_to(height() - types.size());
  next_home_ = first_home;  // The operands may have changed places.
}

// Emits `step` as it is, with its result going to `slot`.
void Emitter::deliver(Step step, Representation type, uint32_t slot) {
  step.destination = slot;
  list_.steps.push_back(step);
  last_result_ = type;
  before_last_step_ = accumulators_;
  if (is_call(step.shape.operation)) {
    accumulators_ = {};
  }
  overwrite(slot, rt::slot_count(type));
  if (type != Representation::v128) {
    accumulator_for(type) = {slot, step_count() - 1};
  }
}

void Emitter::produce(Step step, Representation type) {
  limit_deferred();
  step.offset = offset_;
  step.region = region_;
  deliver(step, type, next_home_);
  push({next_home_, next_home_, rt::slot_count(type), 0});
}

void Emitter::emit_call(Step step, std::span<const rt::ValueType> results) {
  if (results.size() == 1) {
    produce(step, as_bits(results[0].representation()));
    return;
  }
  step.destination = next_home_;
  emit(step);
  accumulators_ = {};
  push_homes(results);
}

// Whether the top operand is the result of the last step.
bool Emitter::is_top_fresh() const {
  const Operand& top = operands_.back();
  return last_result_ && top.is_home() && list_.steps.back().destination == top.home;
}

// Takes back the last step and its result. Copies may go before it when it is emitted again,
// since they write only to homes below those of its operands.
Step Emitter::retract() {
  const Step step = list_.steps.back();
  list_.steps.pop_back();
  last_result_.reset();
  accumulators_ = before_last_step_;
  drop();
  return step;
}

void Emitter::set_local(uint32_t slot) {
  const auto settle_old_values = [&] {
    for (Operand& operand : std::span(operands_).subspan(settled_height_)) {
      if (operand.slot == slot) {
        settle(operand);
      }
    }
  };
  if (is_top_fresh()) {
    const Representation type = *last_result_;
    const Step step = retract();
    settle_old_values();
    deliver(step, type, slot);
  } else {
    const Operand value = operands_.back();
    drop();
    settle_old_values();
    copy(value, slot);
  }
}

bool Emitter::is_in_place(uint32_t count, uint32_t first_slot) const {
  return count == 0 || (home(height() - count) == first_slot &&
                        std::ranges::all_of(std::span(operands_).last(count), &Operand::is_home));
}

void Emitter::copy_top(uint32_t count, uint32_t first_slot) {
  if (count == 1) {
    copy(operands_.back(), first_slot);
  } else if (!is_in_place(count, first_slot)) {
    const uint32_t source = home(height() - count);
    const uint32_t slots = next_home_ - source;
    emit(step_for(Operation::copy_range).add(source).add(first_slot).add(slots));
    overwrite(first_slot, slots);
  }
}

Step Emitter::take_condition(rt::Opcode zero_test) {
  if (is_top_fresh() && has_handler(list_.steps.back().shape.with(Sink::branch_if_true))) {
    Step step = retract();
    step.shape.sink = Sink::branch_if_true;
    return step;
  }
  Step step = step_for(operation_of(zero_test), Sink::branch_if_false);
  take(step, rt::info(zero_test).params[0]);
  return step;
}

void Emitter::branch(Step condition, bool when, Label target) {
  if (!when) {
    condition.shape = negated(condition.shape);
  }
  turn_into_range_test(condition);
  condition.destination = rt::raw(target);
  emit(condition);
  keep_results_in_slots();
}

void Emitter::jump(Label target) {
  Step step = step_for(Operation::jump, Sink::branch);
  step.destination = rt::raw(target);
  emit(step);
  accumulators_ = {};
}

void Emitter::jump_table(Step step, std::span<const Label> targets) {
  step.destination = static_cast<uint32_t>(list_.table_labels.size());
  list_.table_labels.insert(list_.table_labels.end(), targets.begin(), targets.end());
  emit(step.add(static_cast<Word>(targets.size() - 1)));
  accumulators_ = {};
}

void Emitter::bind(Label label) {
  Step step = step_for(Operation::label);
  step.destination = rt::raw(label);
  emit(step);
  accumulators_ = {};
}

}  // namespace backstop::interp
