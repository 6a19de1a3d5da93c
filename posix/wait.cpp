#include "posix/wait.h"

#include <sys/eventfd.h>

#include <algorithm>
#include <vector>

#include "posix/error.h"
#include "posix/unique_fd.h"

namespace backstop::posix {
namespace {

timespec time_until(Deadline deadline) {
  const Deadline now = Deadline::clock::now();
  const std::chrono::nanoseconds left = std::max(deadline, now) - now;
  const auto seconds = std::chrono::floor<std::chrono::seconds>(left);
  return {.tv_sec = seconds.count(), .tv_nsec = (left - seconds).count()};
}

bool poll_until(std::span<pollfd> requests, Deadline deadline) {
  return checked(retry([&] {
           const timespec timeout = time_until(deadline);
           return ::ppoll(requests.data(), requests.size(), &timeout, nullptr);
         })) > 0;
}

// Keeps a new eventfd in a list.
class Watcher {
 public:
  explicit Watcher(std::vector<int>& list) : list_(list) { list_.push_back(descriptor()); }
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  ~Watcher() { std::erase(list_, descriptor()); }

  [[nodiscard]] int descriptor() const { return event_.get(); }

 private:
  std::vector<int>& list_;
  UniqueFd event_{checked(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK))};
};

}  // namespace

Deadline deadline_after(Delay delay) {
  const Deadline now = Deadline::clock::now();
  if (delay >= Deadline::max() - now) {
    return Deadline::max();
  }
  return now + std::chrono::duration_cast<Deadline::duration>(delay);
}

Waiter::Pause::Pause(const Waiter& waiter)
    : waiter_(waiter), was_holding_(waiter.hold_.owns_lock()) {
  waiter_.hold_ = {};
}

Waiter::Pause::~Pause() {
  if (was_holding_) {
    waiter_.hold_lock();
  }
}

bool Waiter::block(std::span<pollfd> requests, Deadline deadline, int watcher) {
  std::vector<pollfd> watched(requests.begin(), requests.end());
  watched.push_back({.fd = watcher, .events = POLLIN, .revents = 0});
  watched.push_back({.fd = interruption_descriptor(), .events = POLLIN, .revents = 0});

  const Pause pause{*this};
  const bool has_event = poll_until(watched, deadline);
  if (watched.back().revents != 0) {
    throw Interrupted{};
  }
  std::copy_n(watched.begin(), requests.size(), requests.begin());
  return has_event;
}

bool Waiter::wait(std::span<pollfd> requests, Deadline deadline) {
  constexpr int no_watcher = -1;
  if (!has_company()) {
    return block(requests, deadline, no_watcher);
  }
  // Only what is seen with the lock held counts, since another thread may have been quicker.
  check_interruption();
  while (!poll_until(requests, Deadline{})) {
    if (Deadline::clock::now() >= deadline) {
      return false;
    }
    block(requests, deadline, no_watcher);
  }
  return true;
}

void Waiter::wait_for_change(std::span<pollfd> requests, Deadline deadline) {
  hold_lock();
  const Watcher watcher{lock_->watchers_};
  block(requests, deadline, watcher.descriptor());
}

void Waiter::tell_watchers() const {
  for (const int watcher : lock_->watchers_) {
    ::eventfd_write(watcher, 1);
  }
}

}  // namespace backstop::posix
