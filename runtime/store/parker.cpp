#include "runtime/store/parker.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace backstop::rt {
namespace {

timespec to_timespec(Deadline deadline) {
  const std::chrono::nanoseconds time = deadline.time_since_epoch();
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  return {.tv_sec = seconds.count(), .tv_nsec = (time - seconds).count()};
}

}  // namespace

// Going to sleep and being woken take several microseconds, and most waits for a lock are shorter.
// Meanwhile the core goes to any thread that wants it, which may be the one that is awaited.
bool Parker::is_woken_soon() {
  constexpr int turns = 16;
  constexpr uint32_t patience = 4;
  constexpr uint32_t retry_period = 16;
  if (failed_spins_ < patience || failed_spins_ % retry_period == 0) {
    for (int turn = 0; turn < turns; ++turn) {
      if (state_.load(std::memory_order_relaxed) == State::woken) {
        failed_spins_ = 0;
        return true;
      }
      sched_yield();
    }
  }
  ++failed_spins_;
  return false;
}

void Parker::park_until(Deadline deadline) noexcept {
  State expected = State::awake;
  if (!is_woken_soon() && state_.compare_exchange_strong(expected, State::asleep)) {
    // This form takes a point in time, on the clock of steady_clock.
    const timespec limit = to_timespec(deadline);
    syscall(SYS_futex, &state_, FUTEX_WAIT_BITSET_PRIVATE, State::asleep,
            deadline == Deadline::max() ? nullptr : &limit, nullptr, FUTEX_BITSET_MATCH_ANY);
  }
  // An exchange, so that all that was done before a wake-up which this takes can be seen.
  state_.exchange(State::awake);
}

void Parker::wake() noexcept {
  if (state_.exchange(State::woken) == State::asleep) {
    syscall(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, 1);
  }
}

}  // namespace backstop::rt
