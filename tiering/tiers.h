// What the modules of one engine share: how they are to be run, the count of what has been
// compiled, and the thread that compiles. Thread-safe. Each executable keeps it alive.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>

#include "runtime/exec/tier.h"
#include "tiering/cache/cache.h"
#include "tiering/compile_queue.h"
#include "tiering/test_switches.h"

namespace backstop::tiering {

enum class Mode : uint8_t { automatic, interpret, compile, stress };

struct Options {
  Mode mode = Mode::automatic;
  rt::CodeOptions code;
  bool compile_all = false;
  bool perf_map = false;
  // Each is given one function's listing at a time, on whichever thread compiled it.
  std::function<void(std::string_view)> dump_ir;
  std::function<void(std::string_view)> dump_assembly;
  std::shared_ptr<Cache> cache;  // May be null.
  TestSwitches testing;
};

struct Statistics {
  std::atomic<uint64_t> compiled_functions = 0;
  std::atomic<uint64_t> compiled_loop_entries = 0;
  std::atomic<uint64_t> compiled_wasm_bytes = 0;
  std::atomic<uint64_t> machine_code_bytes = 0;
  std::atomic<uint64_t> restored_functions = 0;
  // Compiling while a guest waits, and compiling beside it.
  std::atomic<uint64_t> foreground_nanoseconds = 0;
  std::atomic<uint64_t> background_nanoseconds = 0;
};

struct Tiers {
  explicit Tiers(Options chosen) : options(std::move(chosen)) {}

  const Options options;
  Statistics statistics;
  CompileQueue queue;
};

}  // namespace backstop::tiering
