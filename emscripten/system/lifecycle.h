// Starting and ending a program. A standalone module does both itself, in `_start`; for the glue
// form they are the script's work, done here with the exports that the script would call.
#pragma once

#include <backstop/instance.h>

#include <span>
#include <string>

namespace backstop::emscripten {

void run_constructors(const Instance& instance);

// Runs the constructors and `main`, and returns what that returns. Throws LinkError if there is no
// `main`.
int run_main(const Instance& instance, std::span<const std::string> arguments);

// Runs the handlers of atexit and flushes stdio, as far as the module exports the means.
void run_exit_handlers(const Instance& instance);

}  // namespace backstop::emscripten
