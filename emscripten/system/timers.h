// The timers of setitimer and alarm.
//
// Nothing can break into running WebAssembly, so a timer's signal is raised when the guest next
// reads a clock, sleeps or polls. The handler runs as a nested call, and may leave by siglongjmp.
#pragma once

#include <array>
#include <optional>

#include "posix/wait.h"

namespace backstop::emscripten {

class SystemCall;

/// When each of ITIMER_REAL, ITIMER_VIRTUAL and ITIMER_PROF is next due.
using Timers = std::array<std::optional<posix::Deadline>, 3>;

/// The end of time if none is set.
posix::Deadline next_due(const Timers& timers);

/// Raises the signal of each timer that is due, and returns whether there was one. This runs the
/// guest.
bool raise_due_timers(const SystemCall& call);

}  // namespace backstop::emscripten
