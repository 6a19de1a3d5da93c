// What the host holds while it calls Wasm.
//
// The outermost entry sets the stack limit, for the current thread and stack position, and marks
// where the collector's scan of the native stack ends. Entries nest. This is on the path of every
// call from the host, so it makes no system call after a thread's first.
#pragma once

#include "runtime/exec/context.h"

namespace backstop::rt {

class HostEntry {
 public:
  explicit HostEntry(Context& context);
  ~HostEntry();
  HostEntry(const HostEntry&) = delete;
  HostEntry& operator=(const HostEntry&) = delete;

  // Calls `callee` with the arguments in `transfer`, or traps if the stack is used up.
  Outcome call(FunctionInstance& callee) noexcept;
};

}  // namespace backstop::rt
