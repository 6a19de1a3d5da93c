// Script mode: runs JavaScript on QuickJS, with the WebAssembly namespace and a part of Node's
// library, under the grants and limits of a guest. docs/script-mode.md describes it.
#pragma once

#include <backstop/engine.h>
#include <backstop/store.h>
#include <backstop/wasi.h>

#include <memory>
#include <optional>
#include <string>

namespace backstop::js {

class Agent;

/// How a script ended. It has reported an uncaught error itself.
struct Ending {
  /// Nothing if it was interrupted.
  std::optional<int> status;
  /// Where that happened, one frame to a line. The names in it are untrusted.
  std::string backtrace;
  /// The last path that it was refused because no grant allows the access.
  std::optional<std::string> denied_path;
  /// Whether its JavaScript was refused memory.
  bool has_met_memory_limit = false;
  /// Whether it was given the buffer of a memory that is larger than a buffer can be.
  bool has_seen_part_of_memory = false;
};

/// One thread makes it, runs it and ends it.
class Script {
 public:
  /// Throws InvalidModule if there is no file at `path`, and ResourceError if a grant or the
  /// working directory cannot be used.
  Script(const Engine& engine, const StoreLimits& limits, WasiOptions options,
         const std::string& path);
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;
  ~Script();

  /// Interrupting this stops the script.
  [[nodiscard]] const Store& store() const;

  /// Until it exits, or has nothing left to wait for. Call it once.
  Ending run();

 private:
  std::unique_ptr<Agent> main_;
};

}  // namespace backstop::js
