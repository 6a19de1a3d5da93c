// Starting and ending a program. A standalone module does both itself, in `_start`; for the glue
// form they are the script's work, done here with the exports that the script would call.
#pragma once

#include <backstop/instance.h>

#include "emscripten/system/system.h"

namespace backstop::emscripten {

void run_constructors(const Instance& instance, const Cookies& cookies);

// Gives the running thread the instance's thread-local variables, and returns their address.
uint64_t initialize_tls(const Instance& instance);

// Returns what `main` returns, or 0 if there is none. A module from another toolchain has no
// `events`.
int run_main(const Instance& instance, const wasi::Process& process, EventLoop* events);

// Runs the main thread's event loop for as long as the program is kept alive. False if it has been
// left with nothing that could ever end it.
bool run_events(GuestThread& thread, const Instance& instance, bool has_unwound);

// Runs the handlers of atexit and flushes stdio, as far as the module exports the means.
void run_exit_handlers(const Instance& instance);

}  // namespace backstop::emscripten
