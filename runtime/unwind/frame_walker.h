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
// Only the frames from `inner` outwards, and short of `outer`. Both are null or running. It lists
// no more than `most`.
Backtrace backtrace_between(const Context& context, const Activation* inner,
                            const Activation* outer, uint64_t most);
// Stop::nowhere if there is no frame.
Site innermost_site(const Context& context);

// The frames that it has left and, if that is known, the one in which it has been caught.
Backtrace trail_backtrace(const Context& context, const Exception& exception);

bool are_in_one_function(const Context& context, Site one, Site other);
// If the trail has since left the frame of `stop`, makes it say that it did so from there.
void apply_stop(const Context& context, const Stop& stop, Trail& trail);

}  // namespace backstop::rt
