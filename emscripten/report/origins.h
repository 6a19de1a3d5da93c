// Finds where an exception or a longjmp began, among the last throws of a guest
// (api/recent_throws.h). Nothing is recorded for this while the guest runs.
//
// The allocator gives one address to object after object, so the search goes back only as far as
// the throw that made this one.
#pragma once

#include <backstop/backstop.h>

#include <vector>

#include "emscripten/report/type_info.h"

namespace backstop::emscripten {

struct ThrowHistory {
  // Earliest first.
  std::vector<Backtrace> throws;
  // Whether the first of them made the object. If not, that is too long ago.
  bool is_whole = false;
};

ThrowHistory history_of(const Instance& instance, const TypedObject& object);

// With invoke_*, each frame that has a landing pad ends a longjmp and begins another. This joins
// their backtraces.
Backtrace whole_jump(const Instance& instance, const Exception& jump);

}  // namespace backstop::emscripten
