// Waiting for any of several files, as poll and select do.
#pragma once

#include <memory>
#include <span>

#include "posix/file.h"

namespace backstop::posix {

struct Interest {
  /// Null for an entry to be ignored.
  std::shared_ptr<const File> file = nullptr;
  /// POLL* events.
  short wanted = 0;
  short ready = 0;
};

/// Blocks until a file is ready or the deadline has passed, and fills in `ready`.
void await_any(std::span<Interest> interests, Deadline deadline, Waiter& waiter);

}  // namespace backstop::posix
