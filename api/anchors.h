// The anchors of stores (detail/handle.h). Thread-safe.
//
// They are never freed, since handles to them may remain anywhere, even in static objects.
#pragma once

#include <backstop/detail/handle.h>

namespace backstop::detail {

// Its seat (detail/turn.h) is the calling thread's.
Anchor& take_anchor();
void give_back(Anchor& anchor) noexcept;

}  // namespace backstop::detail
