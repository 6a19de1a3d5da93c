// What is kept of an exception that the host still holds when its store is destroyed, so that the
// failure can be described afterwards. That happens whenever a store is local to a `try` block.
#pragma once

#include <backstop/backtrace.h>
#include <backstop/exception.h>

#include <string>
#include <vector>

namespace backstop::detail {

struct Remains {
  std::vector<std::string> payload;
  Backtrace backtrace;
};

// For the end of a store, while its handles are still alive.
void leave_remains(StoreState& state) noexcept;

// Null if there are none.
const Remains* remains_of(const Exception& exception);

}  // namespace backstop::detail
