// One native stack on which a store's calls run: its bounds, and the frames that are on it.
//
// Everything that belongs to a stack and not to its store is in this record, and nothing points to
// the record itself. So a store changes stacks by exchanging Context::stack for another. Compiled
// code reads this layout.
//
//   top      the outermost call from the host
//     |      Wasm frames, and host functions between them
//   limit
//     |      headroom for the host, the compiler, the collector and signal handlers
//   bottom
#pragma once

#include <cstdint>

#include "runtime/numeric/slot.h"
#include "runtime/store/exception.h"

namespace backstop::rt {

// What a backtrace keeps of the frames that are running.
struct LiveFrames : FrameList<800, 200> {
  uint64_t wanted;  // A walk may stop when it has this many.

  bool is_complete() const { return length() >= wanted; }
};

// A run of consecutive frames of one tier. A tier links one into Stack::activation when it is
// entered, unlinks it when it returns, and keeps it ready to walk whenever it calls out or traps.
struct Activation {
  // Appends the current instruction of each frame, innermost first, inlined frames included and
  // those of substitute bodies left out.
  void (*walk)(const Activation& activation, LiveFrames& frames);
  Activation* previous;
};

struct Stack {
  Activation* activation = nullptr;  // The innermost; null when no Wasm is running.

  uintptr_t top = 0;  // 0 while no call is running.
  uintptr_t limit = 0;
  uintptr_t bottom = 0;
  uint64_t max_size = 0;  // The most that `limit` may lie below `top`.

  // The interpreter's frames, growing upwards. Whenever it calls out, `slot_top` is past the last
  // slot in use; the collector scans up to there.
  Slot* slot_base = nullptr;
  Slot* slot_top = nullptr;
  Slot* slot_end = nullptr;

  bool is_cancelled = false;  // Its code is interrupted, whether or not the store is.

  bool is_running() const { return top != 0; }
  // Whether code at the native address `position` is nested in the running call.
  bool contains(uintptr_t position) const { return position >= bottom && position <= top; }
};

// One that is not running, and what the collector needs to scan it.
struct ParkedStack {
  Stack stack;
  const void* position = nullptr;  // Its saved registers lie from here up.
  void* fake_stack = nullptr;      // AddressSanitizer's.
};

}  // namespace backstop::rt
