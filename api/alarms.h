// An engine's clock: it calls back at given times, from a thread that starts with the first alarm.
// Thread-safe. A child of `fork` inherits no alarm, and starts a thread of its own.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>

namespace backstop::detail {

class Alarms {
 public:
  using Clock = std::chrono::steady_clock;
  enum class Id : uint64_t {};

  Alarms() = default;
  Alarms(const Alarms&) = delete;
  Alarms& operator=(const Alarms&) = delete;
  ~Alarms();

  // With a `period`, it rings again and again. `ring` must be brief, and neither throw nor use this
  // object. Throws ResourceError if the system refuses the thread.
  Id set(Clock::time_point time, std::function<void()> ring, Clock::duration period = {});
  // When this returns, the alarm is not ringing.
  void cancel(Id id);

 private:
  class Keeper;

  std::atomic<Keeper*> keeper_ = nullptr;
  std::atomic<uint64_t> last_id_ = 0;
};

}  // namespace backstop::detail
