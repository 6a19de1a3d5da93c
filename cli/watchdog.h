// --timeout: interrupts a store when its time is up.
#pragma once

#include <backstop/store.h>

#include <thread>

#include "cli/options.h"

namespace backstop::cli {

// The time runs until the thread that is returned is destroyed.
std::jthread start_watchdog(const Interrupter& interrupter, Seconds timeout);

}  // namespace backstop::cli
