#include "emscripten/events/event_loop.h"

#include <algorithm>
#include <chrono>

#include "api/threads.h"
#include "emscripten/program/c_stack.h"

namespace backstop::emscripten {
namespace {

// An embedder sees it only if it has called an export itself.
class Unwinding : public Error {
 public:
  explicit Unwinding(std::optional<Value> stack_top)
      : Error("the guest has left its call for the event loop; see Emscripten::run_events"),
        stack_top_(std::move(stack_top)) {}

  const std::optional<Value>& stack_top() const { return stack_top_; }

 private:
  std::optional<Value> stack_top_;
};

}  // namespace

void unwind_to_event_loop(const Instance& instance) {
  const std::optional<Global> pointer = stack_pointer_of(instance);
  throw Unwinding{pointer ? std::optional{pointer->get()} : std::nullopt};
}

bool run_task(const Instance& instance, const Task& task) try {
  task(instance);
  return true;
} catch (const Unwinding& unwinding) {
  // The failed call has put the pointer back, but later tasks may use the locals that were left.
  if (const std::optional<Global> pointer = stack_pointer_of(instance);
      pointer && unwinding.stack_top()) {
    pointer->set(*unwinding.stack_top());
  }
  return false;
}

rt::Deadline after_milliseconds(double milliseconds) {
  using Milliseconds = std::chrono::duration<double, std::milli>;
  constexpr Milliseconds longest = std::chrono::years{100};
  const Milliseconds delay = std::min(Milliseconds{milliseconds > 0 ? milliseconds : 0}, longest);
  return rt::Deadline::clock::now() + std::chrono::ceil<rt::Deadline::duration>(delay);
}

EventLoop::EventLoop(Store& store, std::shared_ptr<Activity> activity)
    : store_(store), waker_(internal::waker_of(store)), activity_(std::move(activity)) {}

EventLoop::Slot EventLoop::add(rt::Deadline due, Entry entry) {
  const std::scoped_lock lock{mutex_};
  const Slot slot{due, ++added_};
  if (!is_closed_) {
    entries_.emplace(slot, std::move(entry));
  }
  return slot;
}

void EventLoop::post(Task task) {
  add(rt::Deadline::clock::now(), {std::move(task), activity_->claim()});
  waker_->wake();
}

void EventLoop::set_timer(TimerId timer, rt::Deadline due, Task task) {
  clear_timer(timer);
  timers_[timer] = add(due, {std::move(task), activity_->claim(), activity_->charge(), timer});
  timers_count_ = true;
}

void EventLoop::clear_timer(TimerId timer) {
  if (const auto found = timers_.extract(timer)) {
    const std::scoped_lock lock{mutex_};
    entries_.erase(found.mapped());
  }
}

void EventLoop::forget_keepalive() {
  keepalive_ = 0;
  timers_count_ = false;
}

// With the lock held.
std::map<EventLoop::Slot, EventLoop::Entry>::iterator EventLoop::next_entry() {
  return std::ranges::find_if(entries_, [this](const auto& each) {
    return !each.second.timer || std::ranges::count(enclosing_timers_, each.second.timer) == 0;
  });
}

std::optional<Task> EventLoop::take_due_task() {
  const std::scoped_lock lock{mutex_};
  const auto next = next_entry();
  if (next == entries_.end() || next->first.first > rt::Deadline::clock::now()) {
    running_.reset();
    return std::nullopt;
  }
  Entry entry = std::move(entries_.extract(next).mapped());
  running_timer_ = entry.timer;
  if (entry.timer) {
    timers_.erase(*entry.timer);
  }
  running_ = std::move(entry.claim);
  return std::move(entry.task);
}

void EventLoop::sleep(rt::Deadline limit) {
  {
    const std::scoped_lock lock{mutex_};
    const auto next = next_entry();
    limit = next == entries_.end() ? limit : std::min(limit, next->first.first);
  }
  internal::sleep_until(store_, limit);
}

void EventLoop::run_nested(const std::function<void()>& loop) {
  enclosing_timers_.push_back(running_timer_);
  const Result<> result = attempt(loop);
  running_timer_ = enclosing_timers_.back();
  enclosing_timers_.pop_back();
  result.value();
}

void EventLoop::clear(bool is_final) {
  const std::scoped_lock lock{mutex_};
  entries_.clear();
  timers_.clear();
  keepalive_ = 0;
  is_closed_ = is_final;
  if (is_final) {
    running_.reset();
  }
}

}  // namespace backstop::emscripten
