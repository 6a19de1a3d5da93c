// A function in a store: what a funcref points to. Compiled code reads this layout.
#pragma once

#include <cstdint>

#include "runtime/module/indices.h"
#include "runtime/store/objects.h"

namespace backstop::rt {

struct Context;
struct FunctionInstance;
class Instance;

enum class Outcome : uint32_t {
  returned,   // The results are in Context::transfer.
  threw,      // Context::pending is in flight.
  aborted,    // The store has the cause (trap.h).
  tail_call,  // The caller must now call Context::tail_callee, whose arguments are in place.
};

// `caller` is the instance whose code makes the call, or null.
using Invoker = Outcome (*)(Context& context, FunctionInstance& callee, Instance* caller) noexcept;

struct FunctionInstance {
  Object header;       // Its function type.
  Instance* instance;  // Null for a host function.
  // Where compiled code enters it; null where the JIT has no part in it.
  const void* native_entry;
  // Where everyone else does. Changes, on the store's thread, when the function changes tier.
  Invoker invoke;
  // A host function's closure, or the interpreter's record of the function.
  void* data;
  FunctionIndex index;

  const DefinedType& type() const { return *header.type; }
};

}  // namespace backstop::rt
