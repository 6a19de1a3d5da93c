#include "emscripten/system/timers.h"

#include <algorithm>
#include <chrono>
#include <csignal>

#include "emscripten/program/guest.h"
#include "emscripten/system/system.h"

namespace backstop::emscripten {
namespace {

using posix::Deadline;
using wasi::bind;
using Milliseconds = std::chrono::duration<double, std::milli>;

template <typename Clock>
double milliseconds_now() {
  return Milliseconds{Clock::now().time_since_epoch()}.count();
}

template <typename Clock>
double read_clock(SystemCall& call) {
  raise_timers_if_due(call);
  return milliseconds_now<Clock>();
}

double time_since_start(SystemCall& call) {
  raise_timers_if_due(call);
  return Milliseconds{Deadline::clock::now() - call.system().timers.origin}.count();
}

void set_timer(SystemCall& call, uint32_t which, double milliseconds) {
  auto& due = call.thread().system->timers.due;
  posix::require(which < due.size() && milliseconds >= 0, EINVAL);
  due.at(which) = milliseconds == 0 ? Timers::never : after_milliseconds(milliseconds);
  call.system().activity->wake_main();
}

// Before the C library kept the timers. Returns the seconds that the last one had left.
uint32_t set_alarm(SystemCall& call, uint32_t seconds) {
  const Deadline now = Deadline::clock::now();
  const Deadline last = call.system().timers.due.front();
  const Deadline due = last == Timers::never ? now : std::max(last, now);
  set_timer(call, 0, Milliseconds{std::chrono::seconds{seconds}}.count());
  return std::chrono::ceil<std::chrono::seconds>(due - now).count();
}

void raise_signal_of(const Instance& instance, int32_t which) {
  if (const auto expire = find_function(instance, {"_emscripten_timeout"}, "vid")) {
    expire->call({Value{which}, Value{monotonic_milliseconds()}});
  } else if (const auto raise = find_function(instance, {"raise"}, "ii")) {
    raise->call({Value{SIGALRM}});
  }
}

}  // namespace

Deadline next_due(const GuestThread& thread) {
  Deadline next = Timers::never;
  for (const std::atomic<Deadline>& due : thread.system->timers.due) {
    next = std::min(next, due.load());
  }
  return thread.is_main ? next : Timers::never;
}

bool raise_due_timers(const GuestThread& thread, const Instance& instance) {
  bool has_raised = false;
  int32_t which = 0;
  for (std::atomic<Deadline>& timer : thread.system->timers.due) {
    if (Deadline due = timer; thread.is_main && due <= Deadline::clock::now() &&
                              timer.compare_exchange_strong(due, Timers::never)) {
      has_raised = true;
      raise_signal_of(instance, which);
    }
    ++which;
  }
  return has_raised;
}

bool raise_timers_if_due(const SystemCall& call) {
  if (next_due(call.thread()) == Timers::never) {
    return false;
  }
  const posix::Waiter::Pause pause{call};
  return raise_due_timers(call.thread(), call.main_instance());
}

double monotonic_milliseconds() {
  return milliseconds_now<Deadline::clock>();
}

std::span<const wasi::Binding> timer_calls() {
  static constexpr std::array calls = {
      bind<set_timer>("_setitimer_js"),
      bind<set_alarm>("alarm"),
      bind<read_clock<std::chrono::system_clock>>("emscripten_date_now"),
      bind<read_clock<std::chrono::system_clock>>("_emscripten_date_now"),
      bind<read_clock<std::chrono::steady_clock>>("emscripten_get_now"),
      bind<time_since_start>("emscripten_performance_now"),
  };
  return calls;
}

}  // namespace backstop::emscripten
