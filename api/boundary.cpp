#include "api/boundary.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "api/engine_state.h"
#include "api/marshal.h"
#include "api/thread_group.h"
#include "api/type_conversion.h"
#include "runtime/exec/host_entry.h"
#include "runtime/exec/trap.h"
#include "runtime/unwind/frame_walker.h"
#include "runtime/unwind/propagation.h"
#include "tiering/policies/load.h"

namespace backstop::detail {
namespace {

static_assert(rt::raw(HostOutcome::returned) == rt::raw(rt::Outcome::returned) &&
              rt::raw(HostOutcome::threw) == rt::raw(rt::Outcome::threw) &&
              rt::raw(HostOutcome::aborted) == rt::raw(rt::Outcome::aborted));

static_assert(HostFunction::body_offset == offsetof(rt::FunctionInstance, data));

// A trap that comes from a nested call keeps the backtrace that it has.
Trap with_backtrace(const rt::Context& context, const Trap& trap) {
  if (!trap.backtrace().frames.empty()) {
    return trap;
  }
  return Access::make_trap(trap.kind(), trap.what(), to_public(rt::live_backtrace(context)));
}

Failure take_exception(StoreState& state) {
  const rt::Exception* box = rt::box_pending(state.context());
  if (box == nullptr) {
    return Trap{TrapKind::out_of_memory};
  }
  const Exception exception = read_ref(state, rt::reference_to(box)).as_exception();
  if (state.is_running()) {
    state.note_if_jump(exception);
  }
  return exception;
}

Failure take_abort(StoreState& state) {
  rt::Abort abort = std::exchange(state.runtime().abort(), {});
  if (abort.cause == rt::Abort::Cause::exit) {
    return Exit{abort.exit_status};
  }
  if (abort.cause == rt::Abort::Cause::host_exception) {
    return attempt([&] { std::rethrow_exception(abort.host_exception); }).failure();
  }
  if (abort.trap != rt::TrapKind::host) {
    abort.message = rt::describe(abort.trap);
  }
  return Access::make_trap(to_public(abort.trap), std::move(abort.message),
                           to_public(abort.backtrace), abort.detail);
}

// After the HostEntry has ended.
bool conclude_call(StoreState& state, rt::Outcome outcome) {
  if (outcome == rt::Outcome::returned) [[likely]] {
    return true;
  }
  note_failure(state, outcome);
  return false;
}

// Apart, so that other calls need not save the registers for it.
[[gnu::noinline]] bool call_and_restore(StoreState& state, rt::FunctionInstance& callee) {
  Slot* const restored = state.restored_global(callee.instance);
  const Slot before = restored == nullptr ? 0 : *restored;
  const rt::Outcome outcome = rt::HostEntry{state.context()}.call(callee);
  if (outcome != rt::Outcome::returned && restored != nullptr) {
    state.last_restored() = {restored, std::exchange(*restored, before)};
  }
  return conclude_call(state, outcome);
}

}  // namespace

rt::FunctionInstance& add_host_function(StoreState& state, rt::TypeHandle type,
                                        std::unique_ptr<HostFunction> body) {
  const Turn turn{state.id()};
  body->attach(state.id());
  const rt::Invoker invoker = body->invoker();
  const size_t size = body->size();
  rt::FunctionInstance& function = *acquire([&] {
    return &state.runtime().add_host_function(std::move(type), invoker, std::move(body), size);
  });
  function.native_entry =
      tiering::host_function_entry(function.type(), Access::state(state.engine())->tiers->options);
  return function;
}

// The state outlives its store until the outermost call returns.
rt::Outcome fail_with_current_exception(const StoreId& store, const rt::Instance* caller) noexcept {
  take_over(*store.anchor, Purpose::resume);
  store.anchor->state->close_jump(caller);
  try {
    return static_cast<rt::Outcome>(fail_host_call(store, Failure::current()));
  } catch (...) {
    return rt::raise_host_exception(store.anchor->state->context(), std::current_exception());
  }
}

rt::Outcome review_host_call(const StoreId& store, const rt::Instance* caller, Seat& seat,
                             HostOutcome outcome) noexcept {
  seat.is_busy = false;
  take_over(*store.anchor, Purpose::resume);
  try {
    if (state_of(store).close_jump(caller) && outcome == HostOutcome::returned) {
      throw Trap{
          "a host function caught a guest's longjmp and returned; it must let that "
          "backstop::Exception pass, or throw it again"};
    }
    return static_cast<rt::Outcome>(outcome);
  } catch (...) {
    return fail_with_current_exception(store, caller);
  }
}

void make_pending(StoreState& state, const Exception& exception) {
  if (const Ref& box = Access::box(exception); !box.is_null()) {
    rt::rethrow(state.context(),
                *rt::pointer_from<rt::Exception>(rt::Reference{Access::word(box)}));
    return;
  }
  const auto& tag = *static_cast<const rt::TagInstance*>(Access::tag(exception).object);
  const auto& payload = Access::inline_payload(exception);
  // No more than that: a record of the ring has less room than `payload`.
  std::copy_n(payload.begin(), tag.type->param_slots, rt::begin_throw(state.context(), tag));
}

HostOutcome fail_host_call(const StoreId& store, const Failure& failure) {
  StoreState& state = state_of(store);
  const Turn turn{store};
  if (const Exception* exception = failure.exception()) {
    state.require_own(Access::tag(*exception).store, "exception");
    make_pending(state, *exception);
    return HostOutcome::threw;
  }
  rt::Context& context = state.context();
  if (const Exit* exit = failure.exit()) {
    rt::raise_exit(context, exit->status());
  } else if (const Trap* trap = failure.trap()) {
    rt::raise_host_exception(context, std::make_exception_ptr(with_backtrace(context, *trap)));
  } else {
    rt::raise_host_exception(context, failure.error());
  }
  return HostOutcome::aborted;
}

bool call_with_slots(const Handle& func) {
  StoreState& state = *func.store.anchor->state;
  auto& callee = *static_cast<rt::FunctionInstance*>(func.object);
  if (state.restores_globals()) [[unlikely]] {
    return call_and_restore(state, callee);
  }
  const rt::Outcome outcome = rt::HostEntry{state.context()}.call(callee);
  return conclude_call(state, outcome);
}

void note_failure(StoreState& state, rt::Outcome outcome) {
  state.set_failed_outcome(outcome);
  state.free_if_abandoned();
}

Failure take_failure(const StoreId& store) {
  if (!store.alive()) {
    return Access::make<Failure>(std::make_exception_ptr(store_is_gone()));
  }
  StoreState& state = state_of(store);
  if (state.failed_outcome() == rt::Outcome::threw) {
    return take_exception(state);
  }
  const Failure failure = take_abort(state);
  const Trap* trap = failure.trap();
  const bool is_interruption = trap != nullptr && trap->kind() == TrapKind::interrupted;
  return is_interruption ? conclude_interruption(state, *trap) : failure;
}

Failure conclude_interruption(StoreState& state, const Trap& trap) {
  if (state.is_in_call() || state.context().stack.is_cancelled) {
    return trap;
  }
  state.interruption()->cancel();
  ThreadGroup* const threads = state.own_threads();
  const std::optional<Failure> cause = threads == nullptr ? std::nullopt : threads->take_failure();
  if (cause) {
    threads->stop();
  }
  return cause.value_or(trap);
}

}  // namespace backstop::detail
