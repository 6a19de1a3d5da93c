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
  raise_due_timers(call);
  return milliseconds_now<Clock>();
}

void set_timer(SystemCall& call, uint32_t which, double milliseconds) {
  constexpr Milliseconds longest = std::chrono::years{100};
  Timers& timers = call.system().timers;
  posix::require(which < timers.size() && milliseconds >= 0, EINVAL);
  const auto delay = std::chrono::ceil<posix::Delay>(std::min(Milliseconds{milliseconds}, longest));
  timers.at(which) = milliseconds == 0 ? std::nullopt : std::optional{posix::deadline_after(delay)};
}

// Before the C library kept the timers. Returns the seconds that the last one had left.
uint32_t set_alarm(SystemCall& call, uint32_t seconds) {
  const Deadline now = Deadline::clock::now();
  const Deadline due = std::max(call.system().timers.front().value_or(now), now);
  set_timer(call, 0, Milliseconds{std::chrono::seconds{seconds}}.count());
  return std::chrono::ceil<std::chrono::seconds>(due - now).count();
}

void raise_signal_of(const Instance& instance, int32_t which) {
  if (const auto expire = find_function(instance, {"_emscripten_timeout"}, "vid")) {
    expire->call({Value{which}, Value{milliseconds_now<Deadline::clock>()}});
  } else if (const auto raise = find_function(instance, {"raise"}, "ii")) {
    raise->call({Value{SIGALRM}});
  }
}

}  // namespace

Deadline next_due(const Timers& timers) {
  Deadline next = Deadline::max();
  for (const std::optional<Deadline>& timer : timers) {
    next = std::min(next, timer.value_or(next));
  }
  return next;
}

bool raise_due_timers(const SystemCall& call) {
  bool has_raised = false;
  int32_t which = 0;
  for (std::optional<Deadline>& timer : call.system().timers) {
    if (timer && *timer <= Deadline::clock::now()) {
      timer.reset();
      has_raised = true;
      raise_signal_of(call.main_instance(), which);
    }
    ++which;
  }
  return has_raised;
}

std::span<const wasi::Binding> timer_calls() {
  static constexpr std::array calls = {
      bind<set_timer>("_setitimer_js"),
      bind<set_alarm>("alarm"),
      bind<read_clock<std::chrono::system_clock>>("emscripten_date_now"),
      bind<read_clock<std::chrono::system_clock>>("_emscripten_date_now"),
      bind<read_clock<std::chrono::steady_clock>>("emscripten_get_now"),
      bind<read_clock<std::chrono::steady_clock>>("emscripten_performance_now"),
  };
  return calls;
}

}  // namespace backstop::emscripten
