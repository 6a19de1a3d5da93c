// Names compiled code in the file where `perf` looks: /tmp/perf-PID.map.
#pragma once

#include <cstdint>
#include <span>

#include "runtime/module/module.h"

namespace backstop::tiering {

// Thread-safe. Does nothing if the file cannot be made.
void add_to_perf_map(std::span<const uint8_t> code, const rt::Module& module,
                     rt::FunctionIndex function);

}  // namespace backstop::tiering
