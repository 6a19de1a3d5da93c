#include "api/supervision.h"

#include <algorithm>
#include <ctime>
#include <utility>

#include "api/engine_state.h"
#include "api/store_state.h"
#include "api/task_core.h"
#include "api/type_conversion.h"
#include "runtime/unwind/frame_walker.h"

namespace backstop::detail {
namespace {

constexpr std::chrono::milliseconds sampling_period{1};

std::chrono::nanoseconds processor_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

}  // namespace

Supervision::Supervision(StoreState& store) : store_(store) {
  store.runtime().set_supervisor(*this);
  if (store.engine().options().on_sample) {
    sampled_until_ = processor_time();
    const auto ask = [requests = store.interruption()] {
      requests->request_pause(PauseReason::sample);
    };
    sampling_ =
        Access::state(store.engine())->alarms.set(Alarms::Clock::now(), ask, sampling_period);
  }
}

Supervision::~Supervision() {
  if (sampling_) {
    Access::state(store_.engine())->alarms.cancel(*sampling_);
  }
}

// Unwinding one may start or end others.
void Supervision::cancel_tasks() noexcept {
  const auto is_suspended = [](const std::shared_ptr<TaskCore>& task) {
    return task->state() != TaskState::running;
  };
  for (auto task = std::ranges::find_if(tasks, is_suspended); task != tasks.end();
       task = std::ranges::find_if(tasks, is_suspended)) {
    (*task)->cancel();
  }
  for (const std::shared_ptr<TaskCore>& running : tasks) {
    running->cancel();
  }
}

void Supervision::take_sample() {
  const std::chrono::nanoseconds now = processor_time();
  const std::chrono::nanoseconds time = now - std::exchange(sampled_until_, now);
  const Backtrace backtrace = to_public(rt::live_backtrace(store_.context()));
  if (!backtrace.frames.empty() && time > time.zero()) {
    store_.engine().options().on_sample(backtrace, time);
  }
}

rt::TrapKind Supervision::on_pause() noexcept {
  if (store_.interruption()->take(PauseReason::sample)) {
    static_cast<void>(attempt([this] { take_sample(); }));
  }
  const bool goes_on = !store_.interruption()->take(PauseReason::suspension) ||
                       (running_task != nullptr && running_task->pause(TaskState::past_deadline));
  return goes_on ? rt::TrapKind::none : rt::TrapKind::interrupted;
}

rt::TrapKind Supervision::on_empty_fuel() noexcept {
  if (when_fuel_is_spent == WhenSpent::trap || running_task == nullptr) {
    return rt::TrapKind::out_of_fuel;
  }
  return running_task->pause(TaskState::out_of_fuel) ? rt::TrapKind::none
                                                     : rt::TrapKind::interrupted;
}

void Supervision::on_throw() noexcept {
  for (const std::function<void()>& observer : throw_observers) {
    static_cast<void>(attempt(observer));
  }
}

}  // namespace backstop::detail
