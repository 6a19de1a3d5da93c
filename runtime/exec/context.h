// The state of execution in one store, and the convention by which the host and the tiers call
// each other.
//
// Arguments and results travel in `transfer`, packed from slot 0. A callee takes its arguments out
// before it calls anything, and a caller its results. No C++ exception leaves an Invoker.
// Compiled code reads this layout.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "runtime/exec/slot.h"
#include "runtime/module/limits.h"
#include "runtime/store/function_instance.h"

namespace backstop::rt {

struct Activation;
struct Exception;
class Store;

struct Context {
  // Fails every check of the stack limit.
  static constexpr uintptr_t interrupt_limit = UINTPTR_MAX;
  static constexpr uint32_t transfer_slots = limits::params * max_slots_per_value;

  // The lowest native stack address that Wasm frames may reach; room for host calls lies below it.
  // Another thread interrupts by storing interrupt_limit.
  std::atomic<uintptr_t> stack_limit = 0;

  Exception* pending = nullptr;
  Exception* scratch = nullptr;  // Has room for any payload.

  Activation* activation = nullptr;  // The innermost; null when no Wasm is running.
  FunctionInstance* tail_callee = nullptr;
  Store* store = nullptr;

  // The stack position of the outermost HostEntry, or 0 outside it; and where that stack ends.
  uintptr_t stack_top = 0;
  uintptr_t stack_bottom = 0;
  uint64_t max_stack = 0;

  // The interpreter's frames, growing upwards. Whenever it calls out, `slot_top` is past the last
  // slot in use; the collector scans up to there.
  Slot* slot_base = nullptr;
  Slot* slot_top = nullptr;
  Slot* slot_end = nullptr;

  // On-stack replacement (tier.h).
  const Slot* loop_state = nullptr;
  FunctionInstance loop_entry{};

  alignas(16) std::array<Slot, transfer_slots> transfer;

  bool is_interrupted() const {
    return stack_limit.load(std::memory_order_relaxed) == interrupt_limit;
  }
};

// Calls `callee` with the arguments in `transfer`, and follows its tail calls. `caller` is null
// for the host, which must hold a HostEntry (host_entry.h).
inline Outcome call(Context& context, FunctionInstance& callee, Instance* caller) noexcept {
  FunctionInstance* function = &callee;
  Outcome outcome = function->invoke(context, *function, caller);
  while (outcome == Outcome::tail_call)
    [[unlikely]] {
      caller = function->instance;
      function = context.tail_callee;
      outcome = function->invoke(context, *function, caller);
    }
  return outcome;
}

}  // namespace backstop::rt
