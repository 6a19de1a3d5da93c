#include "api/task_core.h"

#include <utility>

#include "api/store_state.h"
#include "runtime/exec/host_entry.h"

namespace backstop::detail {
namespace {

uint64_t stack_size_for(StoreState& store, const TaskOptions& options) {
  constexpr uint64_t largest = uint64_t{4} << 30U;
  return std::min(options.max_stack != 0 ? options.max_stack : store.runtime().max_stack(),
                  largest);
}

void require_running_stack(StoreState& store) {
  const rt::Stack& stack = store.context().stack;
  if (stack.is_running() &&
      !stack.contains(reinterpret_cast<uintptr_t>(__builtin_frame_address(0)))) {
    throw Trap{std::string{rt::on_another_stack}};
  }
}

}  // namespace

std::shared_ptr<TaskCore> TaskCore::make(StoreState& store, std::function<void()> body,
                                         TaskOptions options) {
  const Turn turn{store.id(), Purpose::call};
  require_running_stack(store);
  auto task = std::make_shared<TaskCore>();
  task->store_ = store.id();
  acquire([&] {
    task->fiber_.emplace(store.runtime(), stack_size_for(store, options), std::move(body));
  });
  task->on_switch_ = std::move(options.on_switch);
  std::list<std::shared_ptr<TaskCore>>& tasks = store.supervision().tasks;
  task->place_ = tasks.insert(tasks.end(), task);
  return task;
}

void TaskCore::resume(const std::function<void()>& deliver) {
  std::shared_ptr<TaskCore> ended;
  {
    StoreState& store = state_of(store_);
    const Turn turn{store_, Purpose::call};
    require_running_stack(store);
    if (deliver) {
      deliver();
      is_expecting_ = false;
    }
    ended = run(store);
  }
  if (ended) {
    announce_end();
  }
}

void TaskCore::cancel() noexcept {
  is_cancelled_ = true;
  if (state_ == TaskState::done || state_ == TaskState::running) {
    return;
  }
  std::shared_ptr<TaskCore> ended;
  {
    const Turn turn{store_, Purpose::resume};
    ended = run(*store_.anchor->state);
  }
  if (ended) {
    static_cast<void>(attempt([this] { announce_end(); }));
  }
}

[[gnu::noinline]] void TaskCore::announce_end() {
  if (when_done_) {
    std::exchange(when_done_, nullptr)();
  }
}

// If the task has ended, this gives the store's share in it, and the store may be gone.
std::shared_ptr<TaskCore> TaskCore::run(StoreState& store) noexcept {
  enter(store);
  return fiber_->has_finished() ? finish(store) : nullptr;
}

// What is rare stays out of the functions in task.cpp that inline everything else.
[[gnu::noinline]] std::shared_ptr<TaskCore> TaskCore::finish(StoreState& store) noexcept {
  state_ = TaskState::done;
  is_expecting_ = false;
  std::shared_ptr<TaskCore> ended = std::move(*place_);
  store.supervision().tasks.erase(place_);
  // The body's captures may own the store.
  const std::function<void()> body = fiber_->take_body();
  fiber_.reset();
  store.free_if_abandoned();
  return ended;
}

void TaskCore::enter(StoreState& store) noexcept {
  is_within_call_ = store.is_in_call();
  const rt::HostEntry entry{store.context()};
  TaskCore* const outer = std::exchange(store.supervision().running_task, this);
  state_ = TaskState::running;
  if (is_cancelled_) {
    fiber_->cancel();
  }
  if (!deadlines_.empty()) {
    set_deadlines(true);
  }
  if (on_switch_) {
    on_switch_();
  }
  fiber_->resume();
  if (on_switch_) {
    on_switch_();
  }
  if (!deadlines_.empty()) {
    set_deadlines(false);
  }
  store.supervision().running_task = outer;
}

void TaskCore::add_deadline(const std::shared_ptr<DeadlineState>& deadline) {
  std::erase_if(deadlines_, [](const auto& each) { return each.expired(); });
  deadlines_.push_back(deadline);
}

[[gnu::noinline]] void TaskCore::set_deadlines(bool are_armed) noexcept {
  for (const std::weak_ptr<DeadlineState>& each : deadlines_) {
    const std::shared_ptr<DeadlineState> deadline = each.lock();
    if (deadline && !are_armed) {
      deadline->disarm();
    } else if (deadline && !attempt([&] { deadline->arm(); })) {
      // It must not run without its limit.
      is_cancelled_ = true;
      fiber_->cancel();
    }
  }
}

Ticket TaskCore::begin_wait() {
  if (is_expecting_) {
    throw UsageError{"a task cannot be suspended while another `suspend` of it is beginning"};
  }
  is_expecting_ = true;
  return {this, ++last_ticket_};
}

bool TaskCore::wait() {
  if (is_expecting_ && !is_cancelled_ && store_.alive()) {
    const Turn turn{store_, Purpose::resume};
    state_ = TaskState::waiting;
    fiber_->suspend();
  }
  return !std::exchange(is_expecting_, false);
}

bool TaskCore::answer(uint64_t ticket, const std::function<void()>& deliver) {
  if (is_cancelled_) {
    return false;
  }
  if (ticket != last_ticket_ || !is_expecting_) {
    throw UsageError{"this suspension has had its result already"};
  }
  if (state_ == TaskState::waiting) {
    resume(deliver);
  } else {
    deliver();
    is_expecting_ = false;
  }
  return true;
}

bool TaskCore::pause(TaskState reason) noexcept {
  if (!is_cancelled_) {
    state_ = reason;
    fiber_->suspend_at_checkpoint();
  }
  return !is_cancelled_;
}

}  // namespace backstop::detail
