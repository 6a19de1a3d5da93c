// Time as a script gives it.
#pragma once

#include <algorithm>
#include <chrono>

#include "posix/wait.h"

namespace backstop::js {

using Milliseconds = std::chrono::duration<double, std::milli>;

/// A negative time has passed already. One that is very long, or not a number, never does.
inline posix::Deadline deadline_in(double milliseconds) {
  constexpr Milliseconds longest = std::chrono::years{100};
  if (!(milliseconds < longest.count())) {
    return posix::Deadline::max();
  }
  const Milliseconds delay{std::max(milliseconds, 0.0)};
  return posix::deadline_after(std::chrono::ceil<posix::Delay>(delay));
}

}  // namespace backstop::js
