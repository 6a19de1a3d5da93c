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

#include "runtime/module/limits.h"
#include "runtime/numeric/slot.h"
#include "runtime/store/function_instance.h"
#include "runtime/store/stack.h"

namespace backstop::rt {

class Store;

struct Context {
  // Fails every check of the stack limit.
  static constexpr uintptr_t interrupt_limit = UINTPTR_MAX;
  static constexpr uint32_t transfer_slots = limits::params * max_slots_per_value;

  // What code checks its position against: Stack::limit, or interrupt_limit from when another
  // thread asks for an interruption.
  std::atomic<uintptr_t> stack_limit = 0;

  Exception* pending = nullptr;
  Exception* scratch = nullptr;  // Has room for any payload.

  FunctionInstance* tail_callee = nullptr;
  Store* store = nullptr;

  Stack stack{};  // The one that is running.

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
