// Bounds on how long a guest runs: fuel, which counts its work, and deadlines, which count time.
#pragma once

#include <backstop/detail/handle.h>

#include <chrono>
#include <cstdint>
#include <memory>

namespace backstop {

class Store;

namespace detail {
class DeadlineState;
}

/// What happens to a guest that has used up its budget.
enum class WhenSpent : std::uint8_t {
  /// It traps.
  trap,
  /// Its task (task.h) is suspended, and can be resumed. Outside a task, it traps.
  suspend,
};

/// Lets the guests of `store` do `fuel` more units of work, in place of what they had left. Then
/// they stop, at the same instruction on every run and tier, with `TrapKind::out_of_fuel`.
///
/// A unit is a call or a round of a loop, or 256 bytes that are filled or copied. A new store has
/// no limit. Throws `UsageError` unless the engine has `EngineOptions::burns_fuel`.
void set_fuel(Store& store, std::uint64_t fuel, WhenSpent when_spent = WhenSpent::trap);

/// What is left of that.
std::uint64_t fuel_left(const Store& store);

/// A time limit on the calls that are made during its life. It stops them as an `Interrupter` does.
///
///     const Deadline deadline{store, 50ms};
///     plugin(request);
///
/// One that is made inside a task concerns that task alone, but its time runs on while the task is
/// suspended. The engine keeps the time on a thread of its own, which ends with the engine.
class Deadline {
 public:
  /// With `WhenSpent::suspend` it acts once. Throws `UsageError` if the engine has turned off
  /// `EngineOptions::interruptible_loops`.
  Deadline(Store& store, std::chrono::nanoseconds duration, WhenSpent when_spent = WhenSpent::trap);
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;
  ~Deadline();

  /// Whether the time is up.
  [[nodiscard]] bool has_passed() const;

 private:
  std::shared_ptr<detail::DeadlineState> state_;
};

}  // namespace backstop
