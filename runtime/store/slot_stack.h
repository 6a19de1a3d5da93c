// How much room the interpreter's frames get beside a native stack.
#pragma once

#include <algorithm>
#include <cstdint>

#include "runtime/store/reservation.h"

namespace backstop::rt {

// An interpreted frame has a slot for each local, where compiled code keeps most in registers and
// inlines small callees. With this much more room, both go about as deep.
inline constexpr uint64_t slot_bytes_per_stack_byte = 8;

// That room is writable from the start, so under a limit on the process it would be at the cost of
// memories.
inline uint64_t slot_bytes_for(uint64_t max_stack) {
  constexpr uint64_t parts_of_limit = 64;
  return std::clamp(Reservation::process_limit() / parts_of_limit, max_stack,
                    max_stack * slot_bytes_per_stack_byte);
}

}  // namespace backstop::rt
