// wasm-run --js.
#pragma once

#include <backstop/engine.h>

#include "cli/options.h"
#include "cli/watchdog.h"

namespace backstop::cli {

// Returns the exit status. Throws CommandLineError, also if this build has no script mode.
int run_script(const Options& options, const Engine& engine, Watchdog& watchdog);

}  // namespace backstop::cli
