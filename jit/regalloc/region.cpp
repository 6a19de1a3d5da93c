#include "jit/regalloc/region.h"

#include <utility>

namespace backstop::jit::regalloc {

Region::Region(const MachineFunction& function) : ends_(function.blocks.size()) {
  // Each block has a boundary of its own at both ends, until its edges make it share one.
  uint32_t count = 0;
  for (Ends& ends : ends_) {
    ends = {Boundary{count}, Boundary{count + 1}};
    count += 2;
  }
  states_.resize(count, {});
  for (const BlockId id : function.blocks.indices()) {
    const std::span<const BlockId> predecessors = function.predecessors[id];
    if (predecessors.size() == 1) {
      ends_[id].entry = ends_[predecessors.front()].exit;
      continue;
    }
    for (const BlockId predecessor : predecessors) {
      ends_[predecessor].exit = ends_[id].entry;
    }
  }
}

void Region::clear() {
  for (Buffer<Boundary>* touched : {&tied_, &queue_}) {
    for (const Boundary boundary : *touched) {
      states_[boundary] = {};
    }
    touched->clear();
  }
  ties_.clear();
}

void Region::enqueue(Boundary boundary) {
  if (!std::exchange(states_[boundary].is_queued, true)) {
    queue_.append(boundary);
  }
}

void Region::pull(Boundary boundary, float strength) {
  states_[boundary].pull += strength;
  enqueue(boundary);
}

void Region::tie(Boundary first, Boundary second, float strength) {
  if (first == second) {
    return;
  }
  for (const auto& [from, to] : {std::pair{first, second}, std::pair{second, first}}) {
    State& state = states_[from];
    if (state.last_tie == no_tie) {
      tied_.append(from);
    }
    ties_.append({to, strength, state.last_tie});
    state.last_tie = ties_.size() - 1;
  }
}

void Region::solve() {
  // Every change lowers the total cost, so this ends; the bound is against rounding. Any state is
  // a correct answer.
  constexpr size_t most_visits_each = 16;
  const size_t most_visits = most_visits_each * (queue_.size() + tied_.size());
  for (size_t next = 0; next < queue_.size() && next < most_visits; ++next) {
    State& state = states_[queue_[next]];
    state.is_queued = false;
    if (state.pull == 0) {
      continue;
    }
    const int8_t side = state.pull > 0 ? 1 : -1;
    const auto change = static_cast<float>(side - std::exchange(state.side, side));
    for (uint32_t tie = state.last_tie; change != 0 && tie != no_tie; tie = ties_[tie].previous) {
      pull(ties_[tie].other, change * ties_[tie].strength);
    }
  }
}

}  // namespace backstop::jit::regalloc
