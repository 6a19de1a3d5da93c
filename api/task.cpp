#include <backstop/task.h>

#include <utility>

#include "api/store_state.h"
#include "api/task_core.h"

namespace backstop {

using detail::TaskCore;

AnyTask& AnyTask::operator=(AnyTask&& other) noexcept {
  AnyTask replaced;
  replaced.core_ = std::exchange(core_, std::move(other.core_));
  return *this;
}

AnyTask::~AnyTask() {
  if (core_) {
    core_->when_done(nullptr);
    core_->cancel();
  }
}

void AnyTask::start(Store& store, std::function<void()> body, TaskOptions options) {
  core_ = TaskCore::make(detail::state_of(store), std::move(body), std::move(options));
  core_->resume();
}

TaskCore& AnyTask::core() const {
  if (!core_) {
    throw UsageError{"this task has been moved from"};
  }
  return *core_;
}

TaskState AnyTask::state() const {
  return core().state();
}

void AnyTask::resume() {
  if (state() != TaskState::out_of_fuel && state() != TaskState::past_deadline) {
    throw UsageError{"only a task that is out of fuel or past a deadline can be resumed this way"};
  }
  core().resume();
}

void AnyTask::when_done(std::function<void()> callback) {
  if (done() && callback) {
    callback();
  } else {
    core().when_done(std::move(callback));
  }
}

void AnyTask::require_done() const {
  if (!done()) {
    throw UsageError{"the task is not done"};
  }
}

bool can_suspend(const Store& store) {
  detail::StoreState& state = detail::state_of(store);
  return state.supervision().running_task != nullptr &&
         state.context().stack.contains(reinterpret_cast<uintptr_t>(__builtin_frame_address(0)));
}

[[gnu::flatten]] detail::Ticket detail::begin_wait(Store& store) {
  if (!can_suspend(store)) {
    throw UsageError{"only code that runs in a Task can be suspended"};
  }
  return state_of(store).supervision().running_task->begin_wait();
}

void detail::abandon_wait(Ticket ticket) noexcept {
  ticket.task->abandon_wait();
}

std::shared_ptr<TaskCore> detail::share_task(Ticket ticket) noexcept {
  return ticket.task->share();
}

// After a switch of stacks the processor mispredicts the return from each frame, so these two make
// as few as they can.
[[gnu::flatten]] bool detail::wait(Ticket ticket) {
  return ticket.task->wait();
}

[[gnu::flatten]] bool detail::answer(Ticket ticket, const std::function<void()>& deliver) {
  return ticket.task->answer(ticket.number, deliver);
}

}  // namespace backstop
