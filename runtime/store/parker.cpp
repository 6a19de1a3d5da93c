#include "runtime/store/parker.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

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
  constexpr std::chrono::microseconds long_yield{500};
  if (failed_spins_ < patience || failed_spins_ % retry_period == 0) {
    const Deadline start = Deadline::clock::now();
    for (int turn = 0; turn < turns && start >= abstention_end_; ++turn) {
      if (state_.load(std::memory_order_relaxed) == State::woken) {
        failed_spins_ = 0;
        return true;
      }
      sched_yield();
      if (const Deadline now = Deadline::clock::now(); now - start > long_yield) {
        abstain_from_yielding(start, now);
      }
    }
  }
  ++failed_spins_;
  return false;
}

// Another thread has taken the core and kept it, perhaps only to spin until this one answers. The
// scheduler runs a sleeper as soon as it is woken, but one that has yielded only after a whole time
// slice. So waits go straight to sleep for a while, which is longer if this keeps happening.
void Parker::abstain_from_yielding(Deadline lost_from, Deadline now) {
  constexpr Deadline::duration shortest = std::chrono::milliseconds{1};
  constexpr Deadline::duration longest = std::chrono::milliseconds{256};
  constexpr int growth = 4;
  const bool is_repeated = lost_from - abstention_end_ < now - lost_from;
  abstention_ = is_repeated ? std::clamp(abstention_ * growth, shortest, longest) : shortest;
  abstention_end_ = now + abstention_;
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
