#include "runtime/exec/trap.h"

#include <new>
#include <utility>

#include "runtime/store/store.h"
#include "runtime/unwind/frame_walker.h"

namespace backstop::rt {
namespace {

Abort& begin_abort(Context& context, Abort::Cause cause) {
  Abort& abort = context.store->abort();
  abort = {};
  abort.cause = cause;
  return abort;
}

}  // namespace

Outcome raise_trap(Context& context, TrapKind kind) noexcept {
  Abort& abort = begin_abort(context, Abort::Cause::trap);
  abort.trap = kind;
  try {
    abort.backtrace = live_backtrace(context);
  } catch (const std::bad_alloc&) {
    // The trap matters more than its backtrace.
    abort.backtrace = {};
  }
  return Outcome::aborted;
}

Outcome raise_host_trap(Context& context, std::string message) noexcept {
  raise_trap(context, TrapKind::host);
  context.store->abort().message = std::move(message);
  return Outcome::aborted;
}

Outcome raise_exit(Context& context, int status) noexcept {
  begin_abort(context, Abort::Cause::exit).exit_status = status;
  return Outcome::aborted;
}

Outcome raise_host_exception(Context& context, std::exception_ptr exception) noexcept {
  begin_abort(context, Abort::Cause::host_exception).host_exception = std::move(exception);
  return Outcome::aborted;
}

Outcome raise_stack_limit(Context& context, uintptr_t position) noexcept {
  const bool has_room = position >= context.stack.limit;
  return raise_trap(context, has_room ? TrapKind::interrupted : TrapKind::stack_exhausted);
}

}  // namespace backstop::rt
