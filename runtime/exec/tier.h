// What the tiers have in common: how they translate, and how a function moves between them.
#pragma once

#include <cstdint>

#include "runtime/module/module.h"
#include "runtime/store/executable.h"
#include "runtime/store/function_instance.h"

namespace backstop::rt {

// How both tiers translate.
struct CodeOptions {
  bool poll_in_loops = false;  // Loop headers, too, notice an interruption.
  bool trace_unwind = false;
  bool has_guards = true;             // Every 32-bit memory is guarded (memory_storage.h).
  bool burns_fuel = false;            // See checkpoint.h.
  bool observes_throws = false;       // See Supervisor::on_throw.
  bool keeps_frame_pointers = false;  // For profilers outside the process.

  // A thread that spins has to stop when another one ends the program.
  bool polls_loops_of(const Module& module) const {
    return poll_in_loops || module.has_shared_memory();
  }
};

// What the interpreter asks when a function has used up its budget. The budget is spent at about
// one unit for each byte of Wasm run, and is checked at calls and at loop headers.
class TierUpPolicy {
 public:
  virtual ~TierUpPolicy() = default;

  // The budget after each of the questions below, of which a function's first call asks one. With
  // 0, every call and loop header does.
  virtual int32_t next_budget() const = 0;

  // Before a call. True if `function` now belongs to another tier, and must be invoked afresh.
  virtual bool on_hot_call(FunctionInstance& function) noexcept = 0;

  // At the header of the `loop` instruction at `loop`. True if Context::loop_entry now continues
  // the function from there. The interpreter then drops its frame and tail-calls that entry, with
  // Context::loop_state pointing to the frame's values, packed: the locals, the exception slots,
  // then the operand stack from its bottom. The entry reads them before it does anything else.
  virtual bool on_hot_loop(Context& context, FunctionInstance& function,
                           CodeOffset loop) noexcept = 0;
};

}  // namespace backstop::rt
