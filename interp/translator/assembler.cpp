#include "interp/translator/assembler.h"

#include <cassert>
#include <cstring>
#include <memory>
#include <span>
#include <utility>

#include "interp/handlers/catalogue.h"

namespace backstop::interp {
namespace {

// Rough costs, by which the ways of grouping steps into instructions are compared.
constexpr uint32_t dispatch_cost = 3;
constexpr uint32_t needless_write_cost = 2;

// The instruction that is best to begin at some step.
struct Choice {
  Handler handler = nullptr;  // Only for fused steps.
  uint32_t cost_to_end = 0;
  uint16_t step_count = 1;
  // Whether the steps before the last leave out the slots that they may.
  bool skips_slots = false;

  Sink sink_of(const Step& step, size_t position) const {
    const bool may_skip = skips_slots && position + 1 < step_count;
    return step.shape.sink == Sink::accumulator && !may_skip ? Sink::slot : step.shape.sink;
  }
};

// What is known of a step, once those after it have been dealt with.
struct Plan {
  Key skipping = empty_key;
  Key writing = empty_key;
  Choice best;

  uint32_t write_cost() const { return skipping != writing ? needless_write_cost : 0; }
};

// `plans` begins at the step to choose for. No handler has a label among its steps, so no
// instruction spans a branch target.
Choice choose_instruction(std::span<const Plan> plans) {
  Choice best{nullptr, dispatch_cost + plans[0].write_cost() + plans[1].best.cost_to_end};
  Key skipping = plans[0].skipping;
  Key writing = plans[0].writing;
  uint32_t earlier_writes = plans[0].write_cost();
  for (uint16_t count = 2; count <= max_fused_steps && count < plans.size(); ++count) {
    const Plan& last = plans[count - 1];
    Choice fused{find_handler(append(skipping, last.writing)),
                 dispatch_cost + last.write_cost() + plans[count].best.cost_to_end, count, true};
    if (fused.handler == nullptr && earlier_writes != 0) {
      fused = {find_handler(append(writing, last.writing)), fused.cost_to_end + earlier_writes,
               count, false};
    }
    if (fused.handler == nullptr) {
      break;
    }
    if (fused.cost_to_end <= best.cost_to_end) {
      best = fused;
    }
    skipping = append(skipping, last.skipping);
    writing = append(writing, last.writing);
    earlier_writes += last.write_cost();
  }
  return best;
}

std::vector<Plan> plan_instructions(std::span<const Step> steps) {
  std::vector<Plan> plans(steps.size() + 1);
  for (size_t index = steps.size(); index-- > 0;) {
    const Shape& shape = steps[index].shape;
    Plan& plan = plans[index];
    plan.skipping = key_of(shape);
    plan.writing = shape.sink == Sink::accumulator ? key_of(shape.with(Sink::slot)) : plan.skipping;
    plan.best = choose_instruction(std::span(plans).subspan(index));
  }
  return plans;
}

bool needs_site(const Shape& shape) {
  if (is_opcode(shape.operation)) {
    return rt::info(opcode_of(shape.operation)).effects != rt::Effects::pure &&
           operand_count(shape.place) > 0;
  }
  switch (shape.operation) {
    case Operation::copy:
    case Operation::select:
    case Operation::in_range:
    case Operation::jump:
    case Operation::jump_table:
      return false;
    default:
      return true;
  }
}

class Assembler {
 public:
  explicit Assembler(const StepList& list) : list_(list) {
    constexpr size_t max_step_words = word_count<Handler> + Step::max_words + 1;
    words_ = std::make_unique_for_overwrite<Word[]>(list.steps.size() * max_step_words +
                                                    list.table_labels.size());
    assembly_.label_positions.resize(list.label_count, 0);
  }

  Assembly run() && {
    const std::span<const Step> steps = list_.steps;
    const std::vector<Plan> plans = plan_instructions(steps);
    for (size_t first = 0; first < steps.size(); first += plans[first].best.step_count) {
      add_instruction(plans[first], steps.subspan(first, plans[first].best.step_count));
    }
    for (const uint32_t field : branch_fields_) {
      words_[field] = assembly_.label_positions[Label{words_[field]}] - field;
    }
    assembly_.words.assign(&words_[0], &words_[position_]);
    assembly_.sites.shrink_to_fit();
    return std::move(assembly_);
  }

 private:
  // Copies all of `source`, which is quicker, and keeps `count` words of it.
  template <typename Words>
  void add(const Words& source, uint32_t count = word_count<Words>) {
    std::memcpy(&words_[position_], &source, sizeof(source));
    position_ += count;
  }

  void add_target(Label label) {
    branch_fields_.push_back(position_);
    add(label);
  }

  void add_instruction(const Plan& plan, std::span<const Step> steps) {
    if (steps.front().shape.operation == Operation::label) {
      assembly_.label_positions[Label{steps.front().destination}] = position_;
      return;
    }
    const Handler handler = steps.size() == 1 ? find_handler(plan.writing) : plan.best.handler;
    assert(handler != nullptr);
    add(handler);
    for (size_t index = 0; index < steps.size(); ++index) {
      const Step& step = steps[index];
      add(step.words, step.size);
      add_destination(step, plan.best.sink_of(step, index));
      if (needs_site(step.shape)) {
        assembly_.sites.push_back({position_, step.offset, step.region});
      }
    }
  }

  void add_destination(const Step& step, Sink sink) {
    if (step.shape.operation == Operation::jump_table) {
      const size_t count = size_t{step.words[step.size - 1]} + 1;
      for (const Label label : std::span(list_.table_labels).subspan(step.destination, count)) {
        add_target(label);
      }
    } else if (sink == Sink::slot) {
      add(step.destination);
    } else if (sink >= Sink::branch) {
      add_target(Label{step.destination});
    }
  }

  const StepList& list_;
  Assembly assembly_;
  std::unique_ptr<Word[]> words_;  // Has room for the longest possible result.
  uint32_t position_ = 0;
  std::vector<uint32_t> branch_fields_;  // Each holds a Label until all positions are known.
};

}  // namespace

Assembly assemble(const StepList& list) {
  return Assembler(list).run();
}

}  // namespace backstop::interp
