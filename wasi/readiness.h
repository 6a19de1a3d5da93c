// Waiting for any of several files, for poll_oneoff and for Emscripten's poll and select.
#pragma once

#include <span>

#include "wasi/file.h"

namespace backstop::wasi {

struct Interest {
  /// Null for an entry to be ignored.
  const File* file = nullptr;
  /// POLL* events.
  short wanted = 0;
  short ready = 0;
};

/// Blocks until a file is ready or the deadline has passed, and fills in `ready`.
void await_any(std::span<Interest> interests, Deadline deadline, Waiter& waiter);

}  // namespace backstop::wasi
