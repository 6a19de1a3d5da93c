#include "posix/wait.h"

#include <algorithm>
#include <vector>

#include "posix/error.h"

namespace backstop::posix {
namespace {

timespec time_until(Deadline deadline) {
  const Deadline now = Deadline::clock::now();
  const std::chrono::nanoseconds left = std::max(deadline, now) - now;
  const auto seconds = std::chrono::floor<std::chrono::seconds>(left);
  return {.tv_sec = seconds.count(), .tv_nsec = (left - seconds).count()};
}

}  // namespace

Deadline deadline_after(Delay delay) {
  const Deadline now = Deadline::clock::now();
  if (delay >= Deadline::max() - now) {
    return Deadline::max();
  }
  return now + std::chrono::duration_cast<Deadline::duration>(delay);
}

bool Waiter::wait(std::span<pollfd> requests, Deadline deadline) {
  std::vector<pollfd> watched(requests.begin(), requests.end());
  watched.push_back({.fd = interruption_descriptor(), .events = POLLIN, .revents = 0});

  const int ready = checked(retry([&] {
    const timespec timeout = time_until(deadline);
    return ::ppoll(watched.data(), watched.size(), &timeout, nullptr);
  }));
  if (watched.back().revents != 0) {
    throw Interrupted{};
  }
  std::copy_n(watched.begin(), requests.size(), requests.begin());
  return ready > 0;
}

}  // namespace backstop::posix
