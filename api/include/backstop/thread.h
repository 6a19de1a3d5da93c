// A way to get more stack than the calling thread has, as a large `StoreLimits::max_stack` needs.
#pragma once

#include <backstop/detail/language.h>

#include <cstddef>
#include <functional>

namespace backstop {

/// Runs `action` on a new thread with a stack of `stack_size` bytes, waits for it, and passes on
/// what it throws. Throws `ResourceError` if the system refuses the thread.
void run_with_stack(std::size_t stack_size, const std::function<void()>& action);

}  // namespace backstop
