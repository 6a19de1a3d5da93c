// The engine: how code is run, and the owner of compiled code.
#pragma once

#include <backstop/backtrace.h>
#include <backstop/detail/handle.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace backstop {

namespace detail {
struct EngineState;
}

/// The library's version, as "major.minor.patch".
std::string_view version() noexcept;

/// Whether this build and processor can run compiled code. If not, `Tier::automatic` interprets
/// everything.
bool has_jit() noexcept;

/// What runs a function.
enum class Tier : std::uint8_t {
  /// Interpret at first, and compile hot functions in the background.
  automatic,
  /// Interpret everything.
  interp,
  /// Compile each function at its first call.
  jit,
  /// Change tier as often as possible, for tests.
  stress,
};

/// Receives diagnostic text in whole lines. It may be called from any thread, and must neither
/// throw nor use a store.
using TextSink = std::function<void(std::string_view)>;

/// Receives where a guest was, and the processor time that its thread has used since its last
/// sample. It is called on that thread, and must neither throw nor use a store.
using SampleSink = std::function<void(const Backtrace& backtrace, std::chrono::nanoseconds time)>;

/// Settings that are fixed for an engine's lifetime.
struct EngineOptions {
  /// What runs functions.
  Tier tier = Tier::automatic;
  /// Makes loops notice an `Interrupter`. A host that never interrupts can turn it off, which saves
  /// a check in each round of a loop.
  bool interruptible_loops = true;
  /// Compiles all of a module's functions, on all cores, when it is first instantiated.
  bool compile_all = false;
  /// Names compiled functions in /tmp/perf-PID.map, for `perf`.
  bool perf_map = false;
  /// If set, is told of each throw, each frame that it leaves, and each catch.
  TextSink trace_unwind = nullptr;
  /// If set, receives the optimised IR of each function that is compiled.
  TextSink dump_ir = nullptr;
  /// If set, receives the assembly of each function that is compiled.
  TextSink dump_asm = nullptr;
  /// If not empty, the folder of the code cache, which keeps compiled code for later processes. A
  /// module's code is written when the last handle to it and its last store are gone.
  std::string cache_directory{};
  /// Past this many bytes, what has not been used for longest is dropped from that folder.
  std::uint64_t max_cache_size = std::uint64_t{1} << 30U;
  /// Makes code count its work, for `set_fuel` (budget.h).
  bool burns_fuel = false;
  /// Makes code report each throw, for a `ThrowCounter` (report.h). A throw then takes longer.
  bool counts_throws = false;
  /// If set, is given a sample of each running guest about once in a millisecond. A guest is
  /// sampled at a call or, with `interruptible_loops`, at the head of a loop.
  SampleSink on_sample = nullptr;
};

/// What an engine has done so far. Times are summed over threads.
struct Statistics {
  /// Modules decoded and validated, their size, and the time that took.
  std::uint64_t modules_loaded = 0;
  std::uint64_t module_bytes = 0;
  std::chrono::nanoseconds load_time{};
  /// Functions compiled, and entries compiled for loops that were already running.
  std::uint64_t functions_compiled = 0;
  std::uint64_t loops_compiled = 0;
  /// How much WebAssembly was compiled, and how much machine code came of it.
  std::uint64_t compiled_bytes = 0;
  std::uint64_t machine_code_bytes = 0;
  /// Time spent compiling while a guest waited, and while it ran on.
  std::chrono::nanoseconds foreground_compile_time{};
  std::chrono::nanoseconds background_compile_time{};
  /// Functions whose code came from the code cache. They do not count as compiled.
  std::uint64_t functions_restored = 0;
};

/// Runs modules. Copies name the same engine, which any number of threads may share, and which
/// lives as long as any of its modules or stores.
class Engine {
 public:
  /// Throws `UsageError` if the options need compiled code and `has_jit()` is false.
  explicit Engine(EngineOptions options = {});

  // Moving copies, so that no engine is ever empty.
  Engine(const Engine&) = default;
  Engine& operator=(const Engine&) = default;
  ~Engine() = default;

  /// The options that it was made with.
  [[nodiscard]] const EngineOptions& options() const noexcept;

  /// What it has done so far.
  [[nodiscard]] Statistics statistics() const;

 private:
  friend detail::Access;

  std::shared_ptr<detail::EngineState> state_;
};

}  // namespace backstop
