#include "cli/script.h"

#include <backstop/backtrace.h>
#include <backstop/error.h>
#include <fmt/format.h>

#include <chrono>
#include <memory>
#include <sstream>

#include "cli/report.h"
#include "cli/status.h"

#ifdef BACKSTOP_SCRIPT_MODE_OBSTACLE

int backstop::cli::run_script(const Options& /*options*/, const Engine& /*engine*/,
                              Watchdog& /*watchdog*/) {
  throw CommandLineError{
      "--js: this build has no script mode, since " BACKSTOP_SCRIPT_MODE_OBSTACLE
      ".\nTo get it, put micromamba, mamba or conda on PATH, remove the build folder and use "
      "scripts/run;\ndocs/script-mode.md shows how to build it by hand."};
}

#else

#include "js/script.h"

namespace backstop::cli {
namespace {

void refuse_options_for_modules(const Options& options) {
  for (const auto& [is_given, name] :
       {std::pair{options.invoke.has_value(), "--invoke"}, std::pair{options.check, "--check"},
        std::pair{options.check_link, "--check-link"},
        std::pair{options.fuel.has_value(), "--fuel"},
        std::pair{options.profile.has_value(), "--profile"},
        std::pair{options.trap_unknown_imports, "--trap-unknown-imports"}}) {
    if (is_given) {
      throw CommandLineError{fmt::format("{} is for a module, and cannot be used with --js", name)};
    }
  }
}

std::unique_ptr<js::Script> open_script(const Options& options, const Engine& engine) {
  try {
    return std::make_unique<js::Script>(engine, options.limits, options.wasi, options.module);
  } catch (const ResourceError& unusable_directory) {
    throw CommandLineError{unusable_directory.what()};
  }
}

// Without the frames of script mode's own library.
std::string printable_frames(const std::string& backtrace) {
  constexpr size_t most_frames = 64;
  std::istringstream lines{backtrace};
  std::string text;
  size_t count = 0;
  for (std::string line; count < most_frames && std::getline(lines, line);) {
    if (line.find(" (backstop:") == std::string::npos && !line.ends_with(" (native)")) {
      text += printable(line) + '\n';
      ++count;
    }
  }
  return text;
}

int conclude_script(const Options& options, const js::Ending& ending) {
  if (!ending.status) {
    report(fmt::format("{}\n{}", describe_timeout(options.timeout.value_or(Seconds{})),
                       printable_frames(ending.backtrace)));
    return status::timed_out;
  }
  if (*ending.status != status::success && *ending.status != WasiOptions::broken_pipe_status) {
    if (ending.denied_path) {
      report(fmt::format("the script was denied \"{}\"; --dir grants access to a directory",
                         printable(*ending.denied_path)));
    }
    if (ending.has_met_memory_limit) {
      report("the script ran out of memory; --max-memory sets the limit");
    }
    if (ending.has_seen_part_of_memory) {
      report("a memory is larger than 2 GiB, and a script cannot see what lies past that");
    }
  }
  return *ending.status;
}

}  // namespace

int run_script(const Options& options, const Engine& engine, Watchdog& watchdog) {
  refuse_options_for_modules(options);
  const auto start = std::chrono::steady_clock::now();
  const std::unique_ptr<js::Script> script = open_script(options, engine);
  watchdog.watch(script->store());
  const int status = conclude_script(options, script->run());
  if (options.stats) {
    const Statistics statistics = engine.statistics();
    const Seconds total = std::chrono::steady_clock::now() - start;
    report_statistics(statistics,
                      {.load = statistics.load_time, .run = total - statistics.load_time});
  }
  return status;
}

}  // namespace backstop::cli

#endif
