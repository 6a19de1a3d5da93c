#include "interp/translator/step.h"

#include <algorithm>
#include <utility>

#include "interp/algebra.h"
#include "interp/general_forms.h"

namespace backstop::interp {

Step negated(Step condition) {
  Shape& shape = condition.shape;
  const auto opposite =
      is_opcode(shape.operation) ? opposite_of(opcode_of(shape.operation)) : std::nullopt;
  if (condition.is(Operation::in_range)) {
    condition.set_fields(condition.fields_as<Range>().complement());
  } else if (condition.is(Operation::in_order)) {
    condition.set_fields(condition.fields_as<Order>().opposite());
  } else if (opposite) {
    shape.operation = operation_of(*opposite);
  } else {
    shape.sink = shape.sink == Sink::branch_if_true ? Sink::branch_if_false : Sink::branch_if_true;
  }
  return condition;
}

bool try_to_mirror(Step& step) {
  const Operation operation = step.shape.operation;
  if (step.is(Operation::in_order)) {
    step.set_fields(step.fields_as<Order>().mirror());
  } else if (const auto mirror =
                 is_opcode(operation) ? mirror_of(opcode_of(operation)) : std::nullopt) {
    step.shape.operation = operation_of(*mirror);
  } else {
    return false;
  }
  std::swap(step.shape.sources[0], step.shape.sources[1]);
  std::swap(step.operands[0], step.operands[1]);
  std::swap(step.is_last_use[0], step.is_last_use[1]);
  return true;
}

void mark_targets(StepList& list) {
  for (Step& step : list.steps) {
    step.is_target = false;
  }
  const auto mark = [&](Label label) { list.steps[list.labels[label]].is_target = true; };
  for (const Step& step : list.steps) {
    list.for_each_target(step, mark);
  }
  std::ranges::for_each(list.landings, mark);
}

}  // namespace backstop::interp
