// Shares out numbered pieces of work among the processor's cores.
#pragma once

#include <cstddef>
#include <functional>

namespace backstop::rt {

// Calls `work` with each number below `count`. Pieces are begun in order, and each that is begun is
// finished. If some throw, no more are begun, and the exception of the lowest number is rethrown.
void on_all_cores(size_t count, const std::function<void(size_t)>& work);

}  // namespace backstop::rt
