// The timers of setitimer and alarm.
//
// Nothing can break into running WebAssembly, so a timer's signal is raised when the main thread
// next reads a clock, sleeps or polls. The handler runs as a nested call, and may leave by
// siglongjmp.
#pragma once

#include <backstop/instance.h>

#include <array>
#include <atomic>

#include "posix/wait.h"

namespace backstop::emscripten {

class SystemCall;
struct GuestThread;

/// When each of ITIMER_REAL, ITIMER_VIRTUAL and ITIMER_PROF is next due. Any thread may set one.
struct Timers {
  static constexpr posix::Deadline never = posix::Deadline::max();

  std::array<std::atomic<posix::Deadline>, 3> due{never, never, never};
  /// When the guest began.
  posix::Deadline origin = posix::Deadline::clock::now();
};

/// When that thread next has a signal to raise.
posix::Deadline next_due(const GuestThread& thread);

/// Raises the signal of each timer that is due, and returns whether there was one. This runs the
/// guest.
bool raise_due_timers(const GuestThread& thread, const Instance& instance);
/// The same, within a call.
bool raise_timers_if_due(const SystemCall& call);

/// What emscripten_get_now reads.
double monotonic_milliseconds();

}  // namespace backstop::emscripten
