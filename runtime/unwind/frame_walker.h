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

Backtrace live_backtrace(const Context& context);
Backtrace trail_backtrace(const Context& context, const Trail& trail);

}  // namespace backstop::rt
