// The command line of wasm-run.
#pragma once

#include <backstop/engine.h>
#include <backstop/store.h>
#include <backstop/wasi.h>

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace backstop::cli {

using Seconds = std::chrono::duration<double>;

struct Options {
  std::string module;
  std::vector<std::string> guest_arguments;
  std::optional<std::string> invoke;
  std::optional<std::string> argv0;
  std::optional<Seconds> timeout;
  std::optional<uint64_t> fuel;
  std::optional<std::string> profile;
  bool is_script = false;
  bool check = false;
  bool check_link = false;
  bool trap_unknown_imports = false;
  bool stats = false;

  EngineOptions engine;
  StoreLimits limits;
  WasiOptions wasi;
};

// Empty if it is not set.
std::string host_variable(const char* name);

// Nothing if the command line asked for help or the version, which has then been printed.
// Throws CommandLineError.
std::optional<Options> parse_command_line(std::span<const char* const> arguments);

}  // namespace backstop::cli
