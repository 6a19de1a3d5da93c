// The one place where a guest's call blocks, so that an interruption always wakes it.
#pragma once

#include <poll.h>

#include <chrono>
#include <cstdint>
#include <span>

namespace backstop::posix {

using Deadline = std::chrono::steady_clock::time_point;
using Delay = std::chrono::duration<uint64_t, std::nano>;

/// The time that lies `delay` from now, or the end of time if that would overflow.
Deadline deadline_after(Delay delay);

/// Thrown out of a call whose store was interrupted. The guest never sees it.
struct Interrupted {};

class Waiter {
 public:
  /// A waiter that nothing interrupts.
  Waiter() = default;
  Waiter(const Waiter&) = delete;
  Waiter& operator=(const Waiter&) = delete;
  virtual ~Waiter() = default;

  /// Blocks until a request has an event or the deadline has passed. Returns whether one has.
  bool wait(std::span<pollfd> requests, Deadline deadline = Deadline::max());

  /// Throws Interrupted if an interruption is pending. Long calls do this between their steps.
  void check_interruption() { wait({}, Deadline{}); }

 private:
  /// A descriptor that is readable while an interruption is pending, or -1.
  virtual int interruption_descriptor() { return -1; }
};

}  // namespace backstop::posix
