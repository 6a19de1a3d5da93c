#include "interp/translator/emitter.h"

#include <algorithm>
#include <utility>

#include "interp/handlers/catalogue.h"
#include "interp/translator/generalise.h"
#include "runtime/numeric/slot.h"

namespace backstop::interp {

using rt::Representation;

namespace {

// At most this many operands are away from home, which bounds the search in `set_local`.
constexpr uint32_t max_deferred = 16;

}  // namespace

uint32_t Emitter::home(uint32_t position) const {
  return position < height() ? operands_[position].home : next_home_;
}

void Emitter::append(Value value, Representation type) {
  operands_.push_back({value, next_home_, type == Representation::v128});
  next_home_ += rt::slot_count(type);
  frame_slots_ = std::max(frame_slots_, next_home_);
}

void Emitter::limit_deferred() {
  for (; settled_height_ + max_deferred <= height(); ++settled_height_) {
    settle(operands_[settled_height_]);
  }
}

void Emitter::push(Value value, Representation type) {
  limit_deferred();
  append(value, type);
}

void Emitter::push_homes(std::span<const rt::ValueType> types) {
  for (const rt::ValueType type : types) {
    push_slot(next_home_, type.representation());
  }
}

void Emitter::duplicate() {
  append(operands_.back(), operands_.back().bits());
}

void Emitter::drop_to(uint32_t new_height) {
  next_home_ = home(new_height);
  operands_.resize(new_height);
  settled_height_ = std::min(settled_height_, new_height);
}

std::optional<uint64_t> Emitter::top_constant() const {
  const Operand& top = operands_.back();
  return top.is_constant() ? std::optional(top.constant) : std::nullopt;
}

Value Emitter::pin(uint32_t position) {
  Operand& operand = operands_[position];
  const Value value = operand;
  operand.slot = operand.home;
  return value;
}

void Emitter::keep_top_at(uint32_t position) {
  const Operand top = operands_.back();
  if (top.is_constant() || top.slot <= home(position)) {
    drop_to(position);
    push(top, top.bits());
    return;
  }
  Step step = copy_of(top);
  step.is_last_use[0] = true;
  if (is_top_fresh()) {
    step = retract();
  }
  drop_to(position);
  deliver(step, next_home_);
  append({next_home_}, top.bits());
}

void Emitter::emit(const Step& step) {
  Step& added = list_.steps.emplace_back(step);
  added.origin = origin_;
  added.region = region_;
  can_retract_ = false;
}

Step Emitter::copy_of(const Operand& operand) {
  Step step = step_for(operand.is_vector ? Operation::copy_vector : Operation::copy, Sink::slot);
  step.shape.sources[0] = operand.is_constant() ? Source::immediate : Source::slot;
  step.operands[0] = operand.is_constant() ? operand.constant : operand.slot;
  step.operand_types[0] = operand.bits();
  step.result_type = operand.bits();
  // An operand at home is copied only on a path where it leaves the stack.
  step.is_last_use[0] = operand.is_home();
  return step;
}

void Emitter::copy(const Operand& operand, uint32_t slot) {
  if (operand.slot != slot) {
    Step step = copy_of(operand);
    step.destination = slot;
    emit(step);
  }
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

// Brings constants home until the step, in its general form if it has one, has a handler.
void Emitter::fit_to_handler(Step& step, std::span<Operand> operands) {
  generalise(step);
  for (size_t index = 0; step.shape.sources != Sources{} && !has_handler(step.shape); ++index) {
    if (step.shape.sources[index] == Source::immediate) {
      settle(operands[index]);
      step.shape.sources[index] = Source::slot;
      step.operands[index] = operands[index].slot;
      generalise(step);
    }
  }
}

void Emitter::take(Step& step, std::span<const Representation> types) {
  const uint32_t first = height() - types.size();
  const uint32_t first_home = home(first);
  const std::span<Operand> operands = std::span(operands_).subspan(first);
  for (size_t index = 0; index < operands.size(); ++index) {
    const Operand& operand = operands[index];
    step.shape.sources[index] = operand.is_constant() ? Source::immediate : Source::slot;
    step.operands[index] = operand.is_constant() ? operand.constant : operand.slot;
    step.operand_types[index] = types[index];
    step.is_last_use[index] = operand.is_home();
  }
  if (step.shape.sources[0] == Source::immediate && try_to_mirror(step)) {
    std::swap(operands[0], operands[1]);
  }
  fit_to_handler(step, operands);
  drop_to(first);
  next_home_ = first_home;  // The operands may have changed places.
}

// Emits `step` with the origin that it has, and its result going to `slot`.
void Emitter::deliver(const Step& step, uint32_t slot) {
  list_.steps.emplace_back(step).destination = slot;
  can_retract_ = true;
}

void Emitter::produce(const Step& step, Representation type) {
  limit_deferred();
  emit(step);
  list_.steps.back().result_type = type;
  list_.steps.back().destination = next_home_;
  can_retract_ = true;
  append({next_home_}, type);
}

std::optional<Step> Emitter::take_back(Operation operation) {
  if (is_top_fresh() && list_.steps.back().is(operation)) {
    return retract();
  }
  return std::nullopt;
}

void Emitter::emit_call(Step step, std::span<const rt::ValueType> results) {
  if (results.size() == 1) {
    produce(step, as_bits(results[0].representation()));
    return;
  }
  step.destination = next_home_;
  emit(step);
  push_homes(results);
}

// Whether the top operand is the result of the last step.
bool Emitter::is_top_fresh() const {
  const Operand& top = operands_.back();
  return can_retract_ && top.is_home() && list_.steps.back().destination == top.home;
}

// Takes back the last step and its result. Copies may go before it when it is emitted again,
// since they write only to homes below those of its operands.
Step Emitter::retract() {
  const Step step = list_.steps.back();
  list_.steps.pop_back();
  can_retract_ = false;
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
  const auto is_old_value = [slot](const Operand& operand) { return operand.slot == slot; };
  if (is_top_fresh() &&
      std::ranges::none_of(std::span(operands_).subspan(settled_height_), is_old_value)) {
    drop();
    list_.steps.back().destination = slot;
  } else if (is_top_fresh()) {
    const Step step = retract();
    settle_old_values();
    deliver(step, slot);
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
  }
}

Step Emitter::take_condition(rt::Opcode zero_test) {
  if (is_top_fresh() && has_handler(list_.steps.back().shape.with(Sink::branch_if_true))) {
    Step step = retract();
    step.shape.sink = Sink::branch_if_true;
    step.result_type.reset();
    return step;
  }
  Step is_zero = step_for(operation_of(zero_test), Sink::branch_if_true);
  take(is_zero, rt::info(zero_test).params[0]);
  return negated(is_zero);
}

void Emitter::branch(Step condition, bool when, Label target) {
  emit(aimed_at(when ? condition : negated(condition), target));
}

void Emitter::jump(Label target) {
  emit(jump_to(target));
}

// A `switch` whose cases do not start at zero adds a constant first, which the table takes over.
Step Emitter::take_table_index(uint32_t count) {
  Step step = step_for(Operation::jump_table);
  Word bias = 0;
  constexpr Shape adds_constant{
      operation_of(rt::Opcode::i32_add), {Source::slot, Source::immediate}, Sink::slot};
  if (is_top_fresh() && list_.steps.back().shape == adds_constant) {
    step = retract();
    bias = static_cast<Word>(step.operands[1]);
    step.shape = {Operation::jump_table};
    step.result_type.reset();
  } else {
    take(step, Representation::i32);
  }
  return step.add(count).add(bias);
}

void Emitter::jump_table(Step step, std::span<const Label> targets) {
  step.destination = static_cast<uint32_t>(list_.table_labels.size());
  list_.table_labels.insert(list_.table_labels.end(), targets.begin(), targets.end());
  emit(step);
}

void Emitter::bind(Label label) {
  list_.labels[label] = step_count();
  can_retract_ = false;
}

}  // namespace backstop::interp
