#include "interp/translator/jumps.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace backstop::interp {
namespace {

// How many steps may take the place of one jump.
constexpr uint32_t max_repeated_steps = 5;
// A larger function stays as it is, since each pass here holds two copies of it.
constexpr size_t max_function_steps = 200'000;
// Bounds the search along a chain of jumps, which may be a cycle.
constexpr uint32_t max_chain_length = 8;

// Replaces each step with the steps, if any, that `rewrite(position, into)` appends for it. Labels
// name old positions until the end.
void rewrite_steps(StepList& list, auto rewrite) {
  std::vector<Step> rewritten;
  rewritten.reserve(list.steps.size());
  std::vector<uint32_t> new_positions(list.steps.size() + 1);
  for (uint32_t position = 0; position < list.steps.size(); ++position) {
    new_positions[position] = static_cast<uint32_t>(rewritten.size());
    rewrite(position, rewritten);
  }
  new_positions.back() = static_cast<uint32_t>(rewritten.size());
  for (uint32_t& position : list.labels) {
    position = new_positions[position];
  }
  list.steps = std::move(rewritten);
}

void skip_chains(StepList& list) {
  for (uint32_t& position : list.labels) {
    for (uint32_t hop = 0; hop < max_chain_length && position < list.steps.size() &&
                           list.steps[position].is(Operation::jump);
         ++hop) {
      position = list.labels[list.steps[position].target()];
    }
  }
}

// Replaces a jump with the first steps at its target.
class TailRepeater {
 public:
  TailRepeater(StepList& list, std::vector<Step>& into) : list_(list), into_(into) {}

  void replace_jump(uint32_t jump_position) {
    position_ = target_of(list_.steps[jump_position]);
    while (position_ != jump_position + 1) {
      const std::optional<uint32_t> end =
          find_next([](const Step& step) { return !step.can_proceed(); });
      // A table is too large to repeat.
      if (end && !list_.steps[*end].is(Operation::jump_table)) {
        repeat_until(*end);
        const Step& last = list_.steps[*end];
        if (!last.is(Operation::jump)) {
          into_.push_back(last);
          return;
        }
        --budget_;
        position_ = target_of(last);
      } else if (budget_ > 0 && list_.steps[position_].is_move()) {
        repeat_until(position_ + 1);
      } else {
        if (position_ <= jump_position) {
          repeat_loop_test();
        }
        break;
      }
    }
    into_.push_back(jump_to(list_.labels.append(position_)));
  }

 private:
  uint32_t target_of(const Step& step) const { return list_.labels[step.target()]; }

  // Looks no further than the budget allows.
  std::optional<uint32_t> find_next(auto is_wanted) const {
    const size_t end = std::min<size_t>(position_ + budget_, list_.steps.size());
    for (uint32_t position = position_; position < end; ++position) {
      if (is_wanted(list_.steps[position])) {
        return position;
      }
    }
    return std::nullopt;
  }

  void repeat_until(uint32_t end) {
    for (; position_ < end; ++position_, --budget_) {
      into_.push_back(list_.steps[position_]);
    }
  }

  // A loop that begins with a test will most often go on past it. That becomes the branch, and the
  // way out gets the jump.
  void repeat_loop_test() {
    const std::optional<uint32_t> test =
        find_next([](const Step& step) { return step.is_conditional() || !step.can_proceed(); });
    if (test && list_.steps[*test].is_conditional()) {
      repeat_until(*test);
      const Step& condition = list_.steps[*test];
      into_.push_back(aimed_at(negated(condition), list_.labels.append(*test + 1)));
      position_ = target_of(condition);
    }
  }

  StepList& list_;
  std::vector<Step>& into_;
  uint32_t position_ = 0;  // Where control goes after the steps in `into_`.
  uint32_t budget_ = max_repeated_steps;
};

void repeat_tails(StepList& list) {
  rewrite_steps(list, [&list](uint32_t position, std::vector<Step>& into) {
    if (list.steps[position].is(Operation::jump)) {
      TailRepeater(list, into).replace_jump(position);
    } else {
      into.push_back(list.steps[position]);
    }
  });
}

std::vector<bool> find_reachable(const StepList& list) {
  std::vector<bool> is_reachable(list.steps.size());
  std::vector<uint32_t> starts{0};
  const auto add_start = [&](Label label) { starts.push_back(list.labels[label]); };
  std::ranges::for_each(list.landings, add_start);
  while (!starts.empty()) {
    uint32_t position = starts.back();
    starts.pop_back();
    for (bool proceeds = true; proceeds && !is_reachable[position]; ++position) {
      is_reachable[position] = true;
      list.for_each_target(list.steps[position], add_start);
      proceeds = list.steps[position].can_proceed();
    }
  }
  return is_reachable;
}

void remove_unreachable(StepList& list) {
  const std::vector<bool> is_reachable = find_reachable(list);
  rewrite_steps(list, [&](uint32_t position, std::vector<Step>& into) {
    if (is_reachable[position]) {
      into.push_back(list.steps[position]);
    }
  });
}

// Removes a jump to the next step, and one that a branch skips.
void remove_short_jumps(StepList& list) {
  mark_targets(list);
  const auto leads_to = [&list](const Step& step, uint32_t position) {
    return list.labels[step.target()] == position;
  };
  rewrite_steps(list, [&](uint32_t position, std::vector<Step>& into) {
    const Step& step = list.steps[position];
    if (!step.is(Operation::jump)) {
      into.push_back(step);
    } else if (leads_to(step, position + 1)) {
      return;
    } else if (position > 0 && !step.is_target && list.steps[position - 1].is_conditional() &&
               leads_to(into.back(), position + 1)) {
      into.back() = aimed_at(negated(into.back()), step.target());
    } else {
      into.push_back(step);
    }
  });
}

// A step whose result is only moved writes it to the final slot itself.
void merge_moves(StepList& list) {
  mark_targets(list);
  rewrite_steps(list, [&](uint32_t position, std::vector<Step>& into) {
    const Step& step = list.steps[position];
    if (step.is_move() && !step.is_target && !into.empty() && into.back().result_type &&
        into.back().destination == step.operands[0]) {
      into.back().destination = step.destination;
    } else {
      into.push_back(step);
    }
  });
}

}  // namespace

void shorten_jumps(StepList& list) {
  if (list.steps.size() > max_function_steps) {
    return mark_targets(list);
  }
  skip_chains(list);
  repeat_tails(list);
  remove_unreachable(list);
  remove_short_jumps(list);
  merge_moves(list);
}

}  // namespace backstop::interp
