#include "interp/translator/fusion.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace backstop::interp {
namespace {

// Rough costs, by which the ways of grouping steps are compared.
constexpr uint32_t dispatch_cost = 4;
constexpr uint32_t needless_write_cost = 1;

// In the middle of an instruction, such a step could not be told from the one before it.
bool stops_before_any_field(const Step& step) {
  return step.field_words == 0 && step.needs_site() &&
         std::ranges::all_of(std::span(step.shape.sources).first(step.operand_count()),
                             is_register);
}

// To the step before.
bool can_be_joined(const Step& step) {
  return !step.is_target && !stops_before_any_field(step);
}

// Works from the last step to the first.
class Fuser {
 public:
  explicit Fuser(const StepList& list)
      : steps_(list.steps), plans_(steps_.size() + 1), best_(steps_.size()) {
    plans_.back().cost_to_end = 0;
    for (size_t position = 0; position < steps_.size(); ++position) {
      const Shape shape = steps_[position].shape;
      Plan& plan = plans_[position];
      plan.sink = shape.sink;
      plan.key = key_of(shape);
      plan.writing_key =
          shape.sink == Sink::accumulator ? key_of(shape.with(Sink::slot)) : no_shape;
      plan.can_be_joined = can_be_joined(steps_[position]);
    }
  }

  std::vector<Fusion> run() && {
    for (first_ = steps_.size(); first_-- > 0;) {
      extend(nullptr, {}, dispatch_cost);
      assert(best_[first_].handler != nullptr);
    }
    return std::move(best_);
  }

 private:
  struct Plan {
    ShapeKey key = no_shape;
    ShapeKey writing_key = no_shape;  // Only if `key` leaves out the slot.
    uint32_t cost_to_end = UINT32_MAX;
    Sink sink = Sink::none;
    bool can_be_joined = false;
  };

  // Tries each form of the step that follows those in `fusion`.
  void extend(const Catalogue::Prefix* before, Fusion fusion, uint32_t cost) {
    const uint32_t index = fusion.step_count++;
    const Plan& plan = plans_[first_ + index];
    if (plan.writing_key != no_shape) {
      fusion.writes_slot[index] = true;
      consider(catalogue_.extend(before, plan.writing_key), fusion, cost + needless_write_cost);
    }
    fusion.writes_slot[index] = plan.sink == Sink::slot;
    consider(catalogue_.extend(before, plan.key), fusion, cost);
  }

  // Of equal choices the longer wins, since a branch may leave before the later instructions.
  void consider(const Catalogue::Prefix* prefix, const Fusion& fusion, uint32_t cost) {
    if (prefix == nullptr) {
      return;
    }
    const Plan& next = plans_[first_ + fusion.step_count];
    uint32_t& least = plans_[first_].cost_to_end;
    if (prefix->handler != nullptr && cost + next.cost_to_end <= least) {
      least = cost + next.cost_to_end;
      best_[first_] = fusion;
      best_[first_].handler = prefix->handler;
    }
    if (next.can_be_joined && fusion.step_count < max_fused_steps) {
      extend(prefix, fusion, cost);
    }
  }

  const Catalogue& catalogue_ = Catalogue::get();
  const std::vector<Step>& steps_;
  std::vector<Plan> plans_;
  std::vector<Fusion> best_;
  size_t first_ = 0;
};

// The longest instruction that one search from the first step finds, leaving out each slot that it
// can.
void find_longest(std::span<const Step> steps, const Catalogue& catalogue, Fusion& fusion) {
  const Catalogue::Prefix* prefix = nullptr;
  for (uint32_t index = 0; index < std::min(steps.size(), max_fused_steps); ++index) {
    const Shape& shape = steps[index].shape;
    if (index != 0 && !can_be_joined(steps[index])) {
      break;
    }
    const Catalogue::Prefix* const before = prefix;
    prefix = catalogue.extend(before, key_of(shape));
    const bool adds_write = prefix == nullptr && shape.sink == Sink::accumulator;
    if (adds_write) {
      prefix = catalogue.extend(before, key_of(shape.with(Sink::slot)));
    }
    if (prefix == nullptr) {
      break;
    }
    fusion.writes_slot[index] = adds_write || shape.sink == Sink::slot;
    if (prefix->handler != nullptr) {
      fusion.handler = prefix->handler;
      fusion.step_count = index + 1;
    }
  }
  if (fusion.handler == nullptr) {
    const Shape writing = steps.front().shape.with(Sink::slot);
    fusion = {catalogue.extend(nullptr, key_of(writing))->handler, 1, {true}};
  }
}

}  // namespace

std::vector<Fusion> fuse_steps(const StepList& list) {
  return Fuser(list).run();
}

std::vector<Fusion> fuse_steps_quickly(const StepList& list) {
  const Catalogue& catalogue = Catalogue::get();
  std::vector<Fusion> fusions(list.steps.size());
  for (size_t first = 0; first < fusions.size(); first += fusions[first].step_count) {
    find_longest(std::span{list.steps}.subspan(first), catalogue, fusions[first]);
  }
  return fusions;
}

}  // namespace backstop::interp
