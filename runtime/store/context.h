// The state of execution in one store, and the convention by which the host and the tiers call
// each other.
//
// Arguments and results travel in `transfer`, packed from slot 0. A callee takes its arguments out
// before it calls anything, and a caller its results. No C++ exception leaves an Invoker.
// Compiled code reads this layout.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "runtime/module/limits.h"
#include "runtime/numeric/slot.h"
#include "runtime/store/function_instance.h"
#include "runtime/store/size_classes.h"
#include "runtime/store/stack.h"

namespace backstop::rt {

class Store;

// Free cells of one size class of the heap, handed out from `next` upwards.
struct CellRun {
  std::byte* next = nullptr;
  std::byte* end = nullptr;
};

struct Context {
  // Fails every check of the stack limit.
  static constexpr uintptr_t stop_limit = UINTPTR_MAX;
  static constexpr uint32_t transfer_slots = limits::params * max_slots_per_value;
  static constexpr uint64_t no_subject = UINT64_MAX;

  // What code checks its position against: Stack::limit, or stop_limit while another thread wants
  // it interrupted or paused (checkpoint.h).
  std::atomic<uintptr_t> stack_limit = 0;
  int64_t fuel = INT64_MAX;

  Exception* pending = nullptr;
  // The record of the ring that was thrown last, and the one for wide payloads (scratch_records.h).
  Exception* scratch = nullptr;
  Exception* wide_scratch = nullptr;

  FunctionInstance* tail_callee = nullptr;
  Store* store = nullptr;
  uintptr_t cards = 0;  // Where the card of address 0 would be (card_table.h).

  // For the trap that is about to be raised: the address that is out of bounds, or the function
  // that has the wrong type.
  uint64_t trap_subject = no_subject;
  std::atomic<bool> has_interruption = false;

  Stack stack{};  // The one that is running.

  // On-stack replacement (tier.h).
  const Slot* loop_state = nullptr;
  FunctionInstance loop_entry{};

  alignas(16) std::array<Slot, transfer_slots> transfer;

  std::array<CellRun, size_classes::count> runs{};

  bool is_interrupted() const { return has_interruption.load(std::memory_order_relaxed); }
  bool must_stop() const { return stack_limit.load(std::memory_order_relaxed) == stop_limit; }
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
