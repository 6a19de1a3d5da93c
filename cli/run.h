// One run of wasm-run: load, link, call, and say how it ended.
#pragma once

#include "cli/options.h"

namespace backstop::cli {

// Returns the exit status. Throws CommandLineError, or the backstop::Error that kept the guest
// from starting.
int run(const Options& options);

}  // namespace backstop::cli
