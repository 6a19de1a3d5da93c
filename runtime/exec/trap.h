// Traps, exit and interruption. They are not exceptions: no handler sees them.
//
// The cause is recorded in the store, and every function returns Outcome::aborted up to the host.
// Compiled frames are skipped in one step; C++ frames are left only by returning.
#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

#include "runtime/exec/context.h"
#include "runtime/exec/trap_kind.h"
#include "runtime/unwind/frame_walker.h"

namespace backstop::rt {

struct Abort {
  enum class Cause : uint8_t { trap, exit, host_exception };

  Cause cause = Cause::trap;
  TrapKind trap = TrapKind::none;
  std::string message;  // For TrapKind::host.
  Backtrace backtrace;
  int exit_status = 0;
  std::exception_ptr host_exception;
};

// Each records the cause and returns Outcome::aborted. Activations must be ready to walk.
Outcome raise_trap(Context& context, TrapKind kind) noexcept;
Outcome raise_host_trap(Context& context, std::string message) noexcept;
Outcome raise_exit(Context& context, int status) noexcept;
Outcome raise_host_exception(Context& context, std::exception_ptr exception) noexcept;

// For a `position` that was found to lie below Context::stack_limit. If the stack reaches that far
// the cause is an interruption, even if another thread has withdrawn it since.
Outcome raise_stack_limit(Context& context, uintptr_t position) noexcept;

}  // namespace backstop::rt
