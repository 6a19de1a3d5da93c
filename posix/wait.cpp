#include "posix/wait.h"

#include <sys/eventfd.h>

#include <algorithm>
#include <utility>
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

constexpr int no_descriptor = -1;

// Keeps a function in a list.
class Watcher {
 public:
  using List = std::list<std::function<void()>>;

  Watcher(List& list, std::function<void()> wake)
      : list_(list), place_(list.insert(list.end(), std::move(wake))) {}
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  ~Watcher() { list_.erase(place_); }

 private:
  List& list_;
  List::iterator place_;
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
  const Pause pause{*this};
  if (requests.empty() && has_company()) {
    while_blocked([&] { nap_until(deadline); });
    return false;
  }
  std::vector<pollfd> watched(requests.begin(), requests.end());
  watched.push_back({.fd = watcher, .events = POLLIN, .revents = 0});
  watched.push_back({.fd = interruption_descriptor(), .events = POLLIN, .revents = 0});

  bool has_event = false;
  while_blocked([&] { has_event = poll_until(watched, deadline); });
  if (watched.back().revents != 0) {
    throw Interrupted{};
  }
  std::copy_n(watched.begin(), requests.size(), requests.begin());
  return has_event;
}

bool Waiter::wait(std::span<pollfd> requests, Deadline deadline) {
  if (!has_company()) {
    return block(requests, deadline, no_descriptor);
  }
  // Only what is seen with the lock held counts, since another thread may have been quicker.
  check_interruption();
  while (!poll_until(requests, Deadline{})) {
    if (Deadline::clock::now() >= deadline) {
      return false;
    }
    block(requests, deadline, no_descriptor);
  }
  return true;
}

void Waiter::wait_for_change(std::span<pollfd> requests, Deadline deadline) {
  hold_lock();
  if (requests.empty()) {
    const Watcher watcher{lock_->watchers_, alarm()};
    block(requests, deadline, no_descriptor);
    return;
  }
  const UniqueFd event{checked(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK))};
  const Watcher watcher{lock_->watchers_, [&event] { ::eventfd_write(event.get(), 1); }};
  block(requests, deadline, event.get());
}

void Waiter::tell_watchers() const {
  for (const std::function<void()>& wake : lock_->watchers_) {
    wake();
  }
}

}  // namespace backstop::posix
