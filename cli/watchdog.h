// --timeout: interrupts a store when its time is up. If that has not ended the run soon after, as
// when a message cannot be written to a full pipe, it ends the process.
#pragma once

#include <backstop/store.h>

#include <string>
#include <thread>

#include "cli/options.h"

namespace backstop::cli {

std::string describe_timeout(Seconds timeout);

// The time runs until the thread that is returned is destroyed.
std::jthread start_watchdog(const Interrupter& interrupter, Seconds timeout);

}  // namespace backstop::cli
