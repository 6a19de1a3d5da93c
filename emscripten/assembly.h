// Puts a guest together: its system, and for each thread a worker, a loader and their hosts.
#pragma once

#include <memory>

#include "emscripten/host.h"

namespace backstop::emscripten {

// Throws LinkError, naming the cause, for a build that cannot run here.
std::unique_ptr<Host> make_main_host(Store& store, const Module& loaded,
                                     const std::shared_ptr<wasi::Process>& process);

}  // namespace backstop::emscripten
