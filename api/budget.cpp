#include <backstop/budget.h>

#include <algorithm>

#include "api/deadline_state.h"
#include "api/engine_state.h"
#include "api/store_state.h"
#include "api/task_core.h"

namespace backstop {

using detail::Access;
using detail::Alarms;
using detail::state_of;

void set_fuel(Store& store, uint64_t fuel, WhenSpent when_spent) {
  detail::StoreState& state = state_of(store);
  if (!state.engine().options().burns_fuel) {
    throw UsageError{"fuel needs an engine with EngineOptions::burns_fuel"};
  }
  const detail::Turn turn{state.id()};
  state.context().fuel = static_cast<int64_t>(std::min<uint64_t>(fuel, INT64_MAX));
  state.supervision().when_fuel_is_spent = when_spent;
}

uint64_t fuel_left(const Store& store) {
  detail::StoreState& state = state_of(store);
  const detail::Turn turn{state.id()};
  return static_cast<uint64_t>(std::max<int64_t>(state.context().fuel, 0));
}

void detail::DeadlineState::arm() {
  if (has_suspended_) {
    return;
  }
  if (has_passed()) {
    ring();
  } else {
    alarm_ = Access::state(engine_)->alarms.set(time_, [this] { ring(); });
  }
}

void detail::DeadlineState::ring() {
  has_rung_ = true;
  if (when_spent_ == WhenSpent::trap) {
    store_->hold();
  } else {
    store_->request_pause(PauseReason::suspension);
  }
}

void detail::DeadlineState::disarm() {
  if (const std::optional<Alarms::Id> alarm = std::exchange(alarm_, std::nullopt)) {
    Access::state(engine_)->alarms.cancel(*alarm);
  }
  if (!has_rung_.exchange(false)) {
    return;
  }
  if (when_spent_ == WhenSpent::trap) {
    store_->release();
  } else {
    has_suspended_ = !store_->take(PauseReason::suspension);
  }
}

Deadline::Deadline(Store& store, std::chrono::nanoseconds duration, WhenSpent when_spent) {
  detail::StoreState& state = state_of(store);
  if (!state.engine().options().interruptible_loops) {
    throw UsageError{"a deadline needs an engine with EngineOptions::interruptible_loops"};
  }
  const detail::Turn turn{state.id()};
  const Alarms::Clock::time_point now = Alarms::Clock::now();
  state_ = std::make_shared<detail::DeadlineState>(
      state.engine(), state.interruption(),
      now + std::min(duration, Alarms::Clock::time_point::max() - now), when_spent);
  state_->arm();
  if (detail::TaskCore* const task = state.supervision().running_task) {
    task->add_deadline(state_);
  }
}

Deadline::~Deadline() = default;

bool Deadline::has_passed() const {
  return state_->has_passed();
}

}  // namespace backstop
