// Walks the Wasm frames of a store, whichever tier runs them, for backtraces. A throw never walks.
//
// However deep the stack, only its two ends are recorded, and the frames between are just counted.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/module/indices.h"
#include "runtime/store/abort.h"
#include "runtime/store/context.h"
#include "runtime/store/exception.h"

namespace backstop::rt {

// It may stop short of the outer frames once it has `wanted`.
Backtrace live_backtrace(const Context& context, uint64_t wanted = UINT64_MAX);
Backtrace trail_backtrace(const Context& context, const Trail& trail);

}  // namespace backstop::rt
