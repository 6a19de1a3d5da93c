#include "cli/watchdog.h"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <system_error>

#include "cli/status.h"

namespace backstop::cli {
namespace {

constexpr Seconds grace_period{0.5};

// Returns false if it was stopped first.
bool sleep_for(Seconds time, const std::stop_token& stop) {
  // A longer wait would overflow the clock.
  constexpr Seconds longest = std::chrono::years{100};
  const auto wait = std::chrono::ceil<std::chrono::nanoseconds>(std::min(time, longest));
  std::mutex mutex;
  std::unique_lock lock{mutex};
  std::condition_variable_any{}.wait_for(lock, stop, wait, [] { return false; });
  return !stop.stop_requested();
}

// The other thread may be stuck in a write to stderr, and hold the lock of stdio.
[[noreturn]] void end_process(Seconds timeout) {
  const std::string message = fmt::format("wasm-run: {}\n", describe_timeout(timeout));
  if (pollfd stream{STDERR_FILENO, POLLOUT, 0};
      poll(&stream, 1, 0) == 1 && stream.revents == POLLOUT) {
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  }
  _exit(status::timed_out);
}

}  // namespace

std::string describe_timeout(Seconds timeout) {
  return fmt::format("timed out after {} s", timeout.count());
}

Watchdog::Watchdog(std::optional<Seconds> timeout) try {
  if (timeout) {
    thread_ = std::jthread{[this, timeout](const std::stop_token& stop) { wait(*timeout, stop); }};
  }
} catch (const std::system_error& error) {
  throw std::system_error{error.code(), "the system refused a thread for --timeout"};
}

void Watchdog::watch(const Store& store) {
  const std::scoped_lock lock{mutex_};
  interrupter_ = store.interrupter();
}

void Watchdog::wait(Seconds timeout, const std::stop_token& stop) {
  if (!sleep_for(timeout, stop)) {
    return;
  }
  const std::scoped_lock lock{mutex_};
  if (interrupter_) {
    interrupter_->interrupt();
  }
  if (!interrupter_ || sleep_for(grace_period, stop)) {
    end_process(timeout);
  }
}

}  // namespace backstop::cli
