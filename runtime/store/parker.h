// Puts the thread of a store to sleep until another thread has something for it.
//
// A wake-up that comes first is kept for the next sleep, and a sleep may end for no reason. So a
// thread sleeps in a loop, which tests what it is waiting for.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace backstop::rt {

using Deadline = std::chrono::steady_clock::time_point;

class Wakeable {
 public:
  virtual ~Wakeable() = default;

  // From any thread.
  virtual void wake() noexcept = 0;
};

class Parker final : public Wakeable {
 public:
  // One thread at a time.
  void park_until(Deadline deadline) noexcept;
  void wake() noexcept override;

 private:
  enum class State : uint32_t { awake, woken, asleep };

  bool is_woken_soon();
  void abstain_from_yielding(Deadline lost_from, Deadline now);

  std::atomic<State> state_ = State::awake;
  uint32_t failed_spins_ = 0;
  Deadline::duration abstention_{};
  Deadline abstention_end_;
};

}  // namespace backstop::rt
