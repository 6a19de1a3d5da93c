#include "runtime/exec/checkpoint.h"

#include "runtime/exec/trap.h"
#include "runtime/store/store.h"

namespace backstop::rt {
namespace {

Outcome go_on_unless(Context& context, TrapKind trap) {
  return trap == TrapKind::none ? Outcome::returned : raise_trap(context, trap);
}

}  // namespace

Outcome stop_at_limit(Context& context, uintptr_t position) noexcept {
  if (position < context.stack.limit) {
    return raise_trap(context, TrapKind::stack_exhausted);
  }
  Store& store = *context.store;
  const bool is_paused = store.take_pause_request() && store.supervisor() != nullptr;
  if (context.is_interrupted()) {
    return raise_trap(context, TrapKind::interrupted);
  }
  return go_on_unless(context, is_paused ? store.supervisor()->on_pause() : TrapKind::none);
}

Outcome stop_for_fuel(Context& context) noexcept {
  Supervisor* const supervisor = context.store->supervisor();
  TrapKind trap = TrapKind::none;
  do {
    context.fuel = 0;
    trap = supervisor == nullptr ? TrapKind::out_of_fuel : supervisor->on_empty_fuel();
  } while (trap == TrapKind::none && --context.fuel < 0);
  return go_on_unless(context, trap);
}

}  // namespace backstop::rt
