#include "runtime/exec/trap.h"

#include <new>
#include <utility>

#include "runtime/exec/trap_detail.h"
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
  const uint64_t subject = std::exchange(context.trap_subject, Context::no_subject);
  try {
    abort.backtrace = live_backtrace(context);
    if (subject != Context::no_subject && !abort.backtrace.frames.empty()) {
      abort.detail = describe_subject(abort.backtrace.frames.front(), kind, subject);
    }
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

}  // namespace backstop::rt
