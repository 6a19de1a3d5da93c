// Walks the Wasm frames of a store, whichever tier runs them, for backtraces. A throw never walks.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/exec/context.h"
#include "runtime/module/indices.h"
#include "runtime/unwind/exception.h"

namespace backstop::rt {

// A run of consecutive frames of one tier. A tier links one into Context::activation when it is
// entered, unlinks it when it returns, and keeps it ready to walk whenever it calls out or traps.
struct Activation {
  // Appends the current instruction of each frame, innermost first, inlined frames included.
  void (*walk)(const Activation& activation, std::vector<Site>& sites);
  Activation* previous;
};

struct Frame {
  const Instance* instance;
  FunctionIndex function;
  CodeOffset offset;
};

// Innermost first, without the frames of substitute bodies.
struct Backtrace {
  std::vector<Frame> frames;
  // How many frames were dropped before frames[gap_position].
  uint64_t gap_length = 0;
  uint32_t gap_position = 0;
};

Backtrace live_backtrace(const Context& context);
Backtrace trail_backtrace(const Context& context, const Trail& trail);

}  // namespace backstop::rt
