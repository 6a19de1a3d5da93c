// The places at which running code can be stopped, or paused and then let go on.
//
// The *stack limit* is checked at calls and, with CodeOptions::poll_in_loops, at loop headers.
// Another thread makes that check fail to get an interruption or a pause, so neither costs anything
// until it is wanted.
//
// With CodeOptions::burns_fuel, each entry to a function and each arrival at a loop header takes
// one unit of *fuel*, whether or not the function was inlined, so that every tier runs out at the
// same instruction. Filling and copying take one more for each `bytes_per_fuel`, without a check.
//
// The tier keeps its own values across these calls, where the collector can see them, and has its
// activation ready to walk. Each gives Outcome::returned to go on, or Outcome::aborted.
#pragma once

#include <cstdint>

#include "runtime/store/context.h"

namespace backstop::rt {

inline constexpr uint64_t bytes_per_fuel = 256;

// For a `position` that was found to lie below Context::stack_limit.
Outcome stop_at_limit(Context& context, uintptr_t position) noexcept;

// For code that has taken its unit, and found Context::fuel negative.
Outcome stop_for_fuel(Context& context) noexcept;

}  // namespace backstop::rt
