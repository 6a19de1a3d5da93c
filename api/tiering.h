// Decides which tier runs each function, and when it changes.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "api/compile_queue.h"
#include "runtime/exec/tier.h"
#include "runtime/module/module.h"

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
};

struct Statistics {
  std::atomic<uint64_t> compiled_functions = 0;
  std::atomic<uint64_t> compiled_loop_entries = 0;
  std::atomic<uint64_t> compiled_wasm_bytes = 0;
  std::atomic<uint64_t> machine_code_bytes = 0;
  // Compiling while a guest waits, and compiling beside it.
  std::atomic<uint64_t> foreground_nanoseconds = 0;
  std::atomic<uint64_t> background_nanoseconds = 0;
};

// Why this build or processor cannot run compiled code; empty if it can. Mode::automatic then
// interprets, and the caller must refuse Mode::compile, Mode::stress and compile_all.
std::string_view jit_obstacle();

// An engine's tiers. Thread-safe; its executables keep it alive.
class Tiers : public std::enable_shared_from_this<Tiers> {
 public:
  explicit Tiers(Options options);

  std::shared_ptr<rt::Executable> load(std::shared_ptr<const rt::Module> module);

  // The FunctionInstance::native_entry of a host function.
  const void* host_function_entry() const;

  const Options& options() const { return options_; }
  Statistics& statistics() { return statistics_; }
  CompileQueue& queue() { return queue_; }

 private:
  bool compiles() const;
  std::shared_ptr<rt::Executable> load_compiled(std::shared_ptr<const rt::Module> module);

  Options options_;
  Statistics statistics_;
  CompileQueue queue_;
};

}  // namespace backstop::tiering
