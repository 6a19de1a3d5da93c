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

}  // namespace backstop::rt
