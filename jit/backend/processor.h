// What the code in this folder needs from a processor's folder, apart from the members that
// selector_base.h and emitter_base.h ask of their subclasses.
#pragma once

#include <ucontext.h>

#include <cstdint>

#include "jit/backend/stubs.h"

namespace backstop::jit::backend {

AssembledStubs assemble_stubs();

// The registers of a thread that has faulted, with which it goes on when the handler returns.
// Async-signal-safe.
class FaultedThread {
 public:
  explicit FaultedThread(void* machine)
      : registers_(static_cast<ucontext_t*>(machine)->uc_mcontext) {}

  uintptr_t position() const;
  void jump(uintptr_t address);

  // These two are for a position in compiled code.
  const rt::Instance& instance() const;
  // Calls the stub of a trap, with a return address one byte into the access.
  void call_trap(const uint8_t* stub, uint64_t subject);

 private:
  mcontext_t& registers_;
};

}  // namespace backstop::jit::backend
