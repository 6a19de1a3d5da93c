// Starting and ending a program. A standalone module does both itself, in `_start`; for the glue
// form they are the script's work, done here with the exports that the script would call.
#pragma once

#include <backstop/instance.h>

#include "wasi/guest/process.h"

namespace backstop::emscripten {

void run_constructors(const Instance& instance);

// Returns what `main` returns, or 0 if there is none.
int run_main(const Instance& instance, const wasi::Process& process);

// Runs the handlers of atexit and flushes stdio, as far as the module exports the means.
void run_exit_handlers(const Instance& instance);

}  // namespace backstop::emscripten
