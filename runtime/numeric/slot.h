// How values lie in memory outside compiled code.
//
// A value takes one 8-byte slot, and a v128 two, low half first. An i32 or f32 lies in the low
// half of its slot; in slots that cross between tiers or to the host, the high half is zero.
#pragma once

#include <cstdint>

#include "runtime/module/representation.h"

namespace backstop::rt {

using Slot = uint64_t;
static_assert(sizeof(Slot) == slot_size);

}  // namespace backstop::rt
