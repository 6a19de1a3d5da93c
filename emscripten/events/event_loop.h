// What a thread does when it is not in `main` or its start routine: it waits for a task, and runs
// it.
//
// Emscripten's threads get their mail that way, and timers their callbacks. A thread stays in its
// loop for as long as something *keeps it alive*: a timer, or a count that the guest has raised.
#pragma once

#include <backstop/backstop.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "emscripten/events/activity.h"

namespace backstop::emscripten {

// It gets the thread's main instance.
using Task = std::function<void(const Instance& instance)>;

enum class TimerId : uint32_t {};

// Leaves all the guest's frames for the event loop, and the C stack as it is.
[[noreturn]] void unwind_to_event_loop(const Instance& instance);

// False if it has left by unwind_to_event_loop.
bool run_task(const Instance& instance, const Task& task);

// That long from now. What is no positive number counts as 0.
rt::Deadline after_milliseconds(double milliseconds);

// Only `post` is for other threads.
class EventLoop {
 public:
  EventLoop(Store& store, std::shared_ptr<Activity> activity);

  Activity& activity() const { return *activity_; }

  void post(Task task);

  TimerId new_timer() { return TimerId{++last_timer_}; }
  // In place of whatever that timer was set to. Throws a Trap past the limit on memory.
  void set_timer(TimerId timer, rt::Deadline due, Task task);
  void clear_timer(TimerId timer);

  void keep_alive() { ++keepalive_; }
  void let_die() { keepalive_ -= keepalive_ == 0 ? 0 : 1; }
  // The timers stay, but no longer count.
  void forget_keepalive();
  bool is_kept_alive() const { return keepalive_ != 0 || (timers_count_ && !timers_.empty()); }

  // The thread counts as active from when it gets a task until it next asks for one.
  std::optional<Task> take_due_task();
  // Until a task may be due, or `limit` at the latest. Throws if the store is interrupted.
  void sleep(rt::Deadline limit = rt::Deadline::max());

  // Runs the loop from within a task. Meanwhile that task's own timer, if it has one, does not
  // fire.
  void run_nested(const std::function<void()>& loop);

  // Drops all tasks and counts. If `is_final`, also those that are posted later.
  void clear(bool is_final);

 private:
  // Tasks that are due at the same time keep their order.
  using Slot = std::pair<rt::Deadline, uint64_t>;

  struct Entry {
    Task task;
    Hold claim;
    Hold charge = nullptr;
    std::optional<TimerId> timer = std::nullopt;
  };

  Slot add(rt::Deadline due, Entry entry);
  std::map<Slot, Entry>::iterator next_entry();

  Store& store_;
  std::shared_ptr<rt::Wakeable> waker_;
  std::shared_ptr<Activity> activity_;
  Hold running_;
  uint64_t keepalive_ = 0;
  uint32_t last_timer_ = 0;
  std::map<TimerId, Slot> timers_;
  bool timers_count_ = true;
  std::optional<TimerId> running_timer_;
  std::vector<std::optional<TimerId>> enclosing_timers_;

  std::mutex mutex_;
  std::map<Slot, Entry> entries_;
  uint64_t added_ = 0;
  bool is_closed_ = false;
};

}  // namespace backstop::emscripten
