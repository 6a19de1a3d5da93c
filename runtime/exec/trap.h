// Traps, exit and interruption. They are not exceptions: no handler sees them.
//
// The cause is recorded in the store, and every function returns Outcome::aborted up to the host.
// Compiled frames are skipped in one step; C++ frames are left only by returning.
#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

#include "runtime/module/trap_kind.h"
#include "runtime/store/abort.h"
#include "runtime/store/context.h"

namespace backstop::rt {

// Each records the cause and returns Outcome::aborted. Activations must be ready to walk.
Outcome raise_trap(Context& context, TrapKind kind) noexcept;
Outcome raise_host_trap(Context& context, std::string message) noexcept;
Outcome raise_exit(Context& context, int status) noexcept;
Outcome raise_host_exception(Context& context, std::exception_ptr exception) noexcept;

// For a `position` that was found to lie below Context::stack_limit. If the stack reaches that far
// the cause is an interruption, even if another thread has withdrawn it since.
Outcome raise_stack_limit(Context& context, uintptr_t position) noexcept;

}  // namespace backstop::rt
