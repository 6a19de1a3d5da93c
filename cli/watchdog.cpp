#include "cli/watchdog.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>

namespace backstop::cli {

std::jthread start_watchdog(const Interrupter& interrupter, Seconds timeout) {
  // A longer wait would overflow the clock.
  constexpr Seconds longest = std::chrono::years{100};
  const auto wait = std::chrono::ceil<std::chrono::nanoseconds>(std::min(timeout, longest));
  return std::jthread{[interrupter, wait](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock{mutex};
    std::condition_variable_any{}.wait_for(lock, stop, wait, [] { return false; });
    if (!stop.stop_requested()) {
      interrupter.interrupt();
    }
  }};
}

}  // namespace backstop::cli
