// How one thread wakes another's event loop.
#pragma once

#include <poll.h>

#include <atomic>

#include "posix/unique_fd.h"

namespace backstop::js {

class Doorbell {
 public:
  /// Throws ResourceError.
  Doorbell();

  /// From any thread.
  void ring();

  /// Has an event once it is rung, until `silence`.
  [[nodiscard]] pollfd request() const { return {descriptor_.get(), POLLIN, 0}; }
  void silence();
  /// Whether it has been rung since the last time. So a wait that is not the event loop's can
  /// silence it, and the loop still learns of it.
  bool take_news() { return has_news_.exchange(false); }

 private:
  posix::UniqueFd descriptor_;
  std::atomic<bool> has_news_ = false;
};

}  // namespace backstop::js
