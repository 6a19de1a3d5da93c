// Hosts C and C++ programs as Emscripten, wasi-sdk and plain clang build them, without JavaScript,
// and explains how they fail.
#pragma once

#include <backstop/wasi.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace backstop {

class Engine;
class Exception;
class Failure;
class Module;

namespace detail {
class LibraryState;
}
namespace emscripten {
class Worker;
}

/// Like `Module::load`, but `path` may also name the script that emcc wrote, with its module
/// beside it or inside it.
Module load_program(const Engine& engine, const std::string& path);

/// The same from memory. `script` gives the names that a minified module lacks, and `binary` is
/// empty if the module is inside the script.
Module load_program(const Engine& engine, std::span<const std::uint8_t> binary,
                    std::string_view script);

/// The files that a guest has made in memory, outside `/tmp`. They end with it.
struct UnsavedFiles {
  std::uint64_t count = 0;
  /// The path of one of them, and of the innermost directory that has them all.
  std::string example;
  std::string directory;
};

/// One guest's process: what the script that emcc writes would be to it.
class Emscripten {
 public:
  /// Runs the constructors of a library or reactor. Call it once, before any export.
  void initialize(const Instance& instance) const;

  /// Runs a program from its constructors to its exit, and returns its exit status. Throws
  /// `LinkError` if it has neither `_start` nor `main` and was not loaded by its script, or if it
  /// calls JavaScript; or whatever a call can throw but `Exit`. Its threads end with it, and a
  /// failure on any of them is thrown here.
  [[nodiscard]] int run(const Instance& instance) const;

  /// For a library that has set timers or is waiting for its threads: runs their callbacks until
  /// none is left. Throws whatever a call can.
  void run_events(const Instance& instance) const;

  /// Its descriptors and grants.
  [[nodiscard]] const Wasi& wasi() const { return wasi_; }

  /// What it has left in memory so far.
  [[nodiscard]] UnsavedFiles unsaved_files() const;

 private:
  friend detail::LibraryState;
  friend Emscripten add_emscripten(Linker& linker, const Module& module, WasiOptions options);
  explicit Emscripten(Wasi wasi) : wasi_(std::move(wasi)) {}

  void run_constructors(const Instance& instance) const;
  [[nodiscard]] int run_to_exit(const Instance& instance) const;

  Wasi wasi_;
  /// Null for a module from another toolchain.
  std::shared_ptr<emscripten::Worker> worker_;
};

/// Prepares `linker` to instantiate `module`: adds WASI and whatever else the module's toolchain
/// expects of a host. A call into the instance that fails then leaves its C stack as it found it,
/// so that it can be called again.
///
/// For a module that was loaded from a file, this reads minified names and preloaded files from the
/// script beside it. Throws `LinkError`, naming the cause, for a build that cannot run here.
Emscripten add_emscripten(Linker& linker, const Module& module, WasiOptions options = {});

/// What a guest threw with C++'s `throw`. Both texts are the guest's own, and so untrusted.
struct CppException {
  /// The demangled type, such as `std::runtime_error`.
  std::string type_name;
  /// The result of `what()`, if the type derives from `std::exception`.
  std::optional<std::string> what;
};

/// Reads the object that `instance` threw, in any encoding, and calls its `what()`. Returns nothing
/// if `exception` is not a C++ exception of that instance.
std::optional<CppException> cpp_exception(const Instance& instance, const Exception& exception);

/// Ends a C++ exception as `catch (...) {}` in the guest would, after which it must not be thrown
/// again. Returns false if it is none, has been released, or the module exports no means to do so.
bool release_cpp_exception(const Instance& instance, const Exception& exception);

/// A report for people on why a call into `instance` failed: the cause, the backtrace and any
/// advice, in lines that are safe on a terminal. It may call the guest's `what()`. Once the
/// store is gone a C++ exception's type and `what()` are too, and the report has the rest.
std::string describe(const Instance& instance, const Failure& failure);

/// The same without an instance to look into, as when a start function has failed.
std::string describe(const Failure& failure);

}  // namespace backstop
