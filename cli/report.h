// What wasm-run itself writes. Messages go to stderr, since stdout is the guest's.
#pragma once

#include <backstop/engine.h>
#include <backstop/report.h>

#include <span>
#include <string_view>

#include "cli/options.h"

namespace backstop::cli {

// Thread-safe: texts are never mixed.
void write_to_stderr(std::string_view text);

// Throws std::system_error if what is buffered cannot be written.
void flush_stdout();

// Writes a message under the program's name, and ends its last line.
void report(std::string_view message);

// The wall-clock time of each phase of a run.
struct Timings {
  Seconds load{};
  Seconds instantiate{};
  Seconds run{};
};

void report_statistics(const Statistics& statistics, const Timings& timings,
                       std::span<const ThrowSite> throws = {});

}  // namespace backstop::cli
