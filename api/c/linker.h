// What lies behind a backstop_linker_t, for the hosts that add themselves to one.
#pragma once

#include <backstop/linker.h>

#include <memory>

#include "api/c/store.h"

struct backstop_linker_t {
  backstop::c::SharedStore store;
  // Shared with a start function that is running, whose callback may delete this.
  std::shared_ptr<backstop::Linker> linker;
};

namespace backstop::c {

// Throws UsageError.
inline Linker& linker_at(const backstop_linker_t* linker) {
  required(linker, "linker").store->require_open();
  return *linker->linker;
}

}  // namespace backstop::c
