// Describes each step of unwinding, for --trace-unwind.
//
// Code translated with CodeOptions::trace_unwind makes one call; the rest is worked out from the
// control stack and the handler table, so both tiers print the same.
#pragma once

#include "runtime/module/indices.h"

namespace backstop::rt {

class Instance;

// The pending exception has arrived at the instruction at `offset`: a throw, rethrow or throw_ref
// has raised it, or a call has returned it. No handler has been chosen yet. Writes lines to the
// store's trace sink.
void trace_arrival(Instance& instance, CodeOffset offset) noexcept;

}  // namespace backstop::rt
