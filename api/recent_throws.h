// The last throws of a guest, for reports on where an exception came from. It is not installed.
//
// To the engine, a language's rethrow is often a new throw with the same payload. A store remembers
// its last ScratchRecords::ring_length throws, and a thread that ends leaves its own to the main
// store.
#pragma once

#include <backstop/backstop.h>

#include <cstdint>
#include <functional>
#include <vector>

#include "runtime/store/entities.h"
#include "runtime/store/exception.h"

namespace backstop::internal {

// The bits of its first value, or 0 if it has none.
uint64_t first_payload_bits(const rt::Exception& exception);

struct Throw {
  // Only to be compared: its store may be gone.
  const rt::TagInstance* tag;
  uint64_t payload;  // As first_payload_bits gives it.
  Backtrace backtrace;
  // Whether the last frame is the one that caught it, and not one that it left.
  bool ends_in_handler;
};

// Latest first.
using Throws = std::vector<Throw>;

Throws recent_throws(Store& store);
// Of the last few threads that have thrown and ended, for a main store.
std::vector<Throws> throws_of_ended_threads(Store& store);

// Has `observer` called at each throw, with the exception as its store's pending one and the
// thrower's frames still there. It needs EngineOptions::counts_throws.
void observe_throws(Store& store, std::function<void()> observer);

}  // namespace backstop::internal
