#include "cli/options.h"

#include <backstop/backtrace.h>
#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <csignal>
#include <cstdlib>
#include <map>

#include "cli/report.h"
#include "cli/status.h"

namespace backstop::cli {
namespace {

constexpr const char* footer =
    R"(MODULE is a .wasm or .wat file, or the script that emcc wrote.
Everything after MODULE goes to the guest.

The exit status is the guest's own, or else:
    1  the module cannot be read, validated or linked
    2  the command line is wrong
  124  the timeout passed, or the fuel ran out
  134  the guest trapped, aborted, or did not catch an exception
  141  the guest wrote to a pipe that nothing reads any more)";

constexpr uint32_t descriptors_under_node = 4096;

class HelpFormatter final : public CLI::Formatter {
 public:
  HelpFormatter() { column_width(description_column); }

  std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override {
    return "\nUsage: wasm-run [options] MODULE [guest arguments...]\n";
  }

 private:
  static constexpr size_t description_column = 33;
};

DirectoryGrant parse_grant(const std::string& text, bool read_only) {
  constexpr std::string_view separator = "::";
  const size_t split = text.find(separator);
  if (text.empty() || split == 0 || text.ends_with(separator)) {
    throw CommandLineError{fmt::format("\"{}\" is not HOST or HOST::GUEST", printable(text))};
  }
  return {text.substr(0, split),
          split == std::string::npos ? "" : text.substr(split + separator.size()), read_only};
}

// The XDG specification says to ignore a relative path.
std::string default_cache_directory() {
  if (const std::string chosen = host_variable("BACKSTOP_CACHE"); !chosen.empty()) {
    return chosen == "off" ? "" : chosen;
  }
  if (const std::string base = host_variable("XDG_CACHE_HOME"); base.starts_with('/')) {
    return base + "/backstop";
  }
  const std::string home = host_variable("HOME");
  return home.starts_with('/') ? home + "/.cache/backstop" : "";
}

// A bare NAME passes on the host's value, if there is one. The last setting of a name wins.
void set_variable(std::vector<std::string>& environment, const std::string& text) {
  const std::string name = text.substr(0, text.find('='));
  if (name.empty()) {
    throw CommandLineError{fmt::format("--env: \"{}\" is not NAME or NAME=VALUE", printable(text))};
  }
  std::erase_if(environment, [&](const std::string& old) { return old.starts_with(name + '='); });
  if (name != text) {
    environment.push_back(text);
  } else if (const char* value = std::getenv(name.c_str())) {  // NOLINT(concurrency-mt-unsafe)
    environment.push_back(name + '=' + value);
  }
}

// An option that may be repeated. `action` sees its values in the order of the command line.
template <typename Action>
CLI::Option* add_repeated(CLI::App& app, const char* name, const char* value, const char* help,
                          Action action) {
  return app.add_option_function<std::string>(name, action, help)
      ->option_text(value)
      ->trigger_on_parse();
}

// Replaces CLI11's account of a failed conversion by one that says what is expected.
CLI::Validator expecting(CLI::Validator validator, const char* expected) {
  const auto check = [validator = std::move(validator), expected](std::string& text) {
    std::string complaint = fmt::format("\"{}\" is not {}", text, expected);
    try {
      return !text.starts_with('-') && validator(text).empty() ? "" : complaint;
    } catch (const CLI::ValidationError&) {
      return complaint;
    }
  };
  return {check, ""};
}

void add_size(CLI::App& app, const char* name, uint64_t& size, const char* help) {
  app.add_option(name, size, help)
      ->option_text("SIZE")
      ->transform(expecting(CLI::AsSizeValue{false}, "a size such as 65536, 512K, 64M or 2G"));
}

void add_timeout(CLI::App& app, Options& options) {
  const std::map<std::string, double> seconds_in{{"ms", 0.001}, {"s", 1}, {"m", 60}, {"h", 3600}};
  const auto set = [&options](double seconds) {
    if (!(seconds > 0)) {
      throw CommandLineError{"--timeout: the duration must be more than zero"};
    }
    options.timeout = Seconds{seconds};
    options.engine.interruptible_loops = true;
  };
  app.add_option_function<double>("--timeout", set, "Stop after this long (500ms, 10s)")
      ->option_text("DURATION")
      ->transform(
          expecting(CLI::AsNumberWithUnit{seconds_in}, "a duration such as 500ms, 1.5s, 2m or 1h"));
}

void add_running_options(CLI::App& app, Options& options) {
  app.option_defaults()->group("Running");
  static const std::map<std::string, Tier> tiers{{"auto", Tier::automatic},
                                                 {"interp", Tier::interp},
                                                 {"jit", Tier::jit},
                                                 {"stress", Tier::stress}};
  app.add_option_function<std::string>(
         "--tier", [&](const std::string& name) { options.engine.tier = tiers.at(name); },
         "What runs the code (default: auto)")
      ->option_text("auto|interp|jit|stress")
      ->check(expecting(CLI::IsMember{tiers}, "auto, interp, jit or stress"));
  CLI::Option* invoke = app.add_option_function<std::string>(
      "--invoke", [&](const std::string& name) { options.invoke = name; },
      "Call this export with the guest arguments; print its results");
  invoke->option_text("NAME");
  app.add_flag("--js", options.is_script, "Run MODULE as JavaScript, in the same sandbox");
  app.add_flag("--check", options.check, "Validate the module, and do not run it");
  app.add_flag("--check-link", options.check_link,
               "Say whether it would link and what is missing; do not run it");
  app.add_option_function<std::string>(
         "--argv0", [&](const std::string& name) { options.argv0 = name; },
         "The guest's own name (default: MODULE)")
      ->option_text("NAME");
  app.add_flag("--trap-unknown-imports", options.trap_unknown_imports,
               "Let missing functions link, and trap when called");
  app.add_flag("--compile-all", options.engine.compile_all,
               "Compile every function before the start, on all cores");
  options.engine.cache_directory = default_cache_directory();
  app.add_flag_callback(
      "--no-cache", [&] { options.engine.cache_directory.clear(); },
      "Neither use nor keep the compiled code of other runs");
}

void add_sandbox_options(CLI::App& app, Options& options) {
  app.option_defaults()->group("What the guest may use");
  WasiOptions& wasi = options.wasi;
  app.add_flag("-A,--allow-all", wasi.allow_all,
               "Trust the guest with all that node would give it");
  add_repeated(
      app, "--dir", "HOST[::GUEST]", "Grant a directory, under the name GUEST",
      [&](const std::string& text) { wasi.directories.push_back(parse_grant(text, false)); });
  add_repeated(
      app, "--dir-ro", "HOST[::GUEST]", "Grant a directory for reading only",
      [&](const std::string& text) { wasi.directories.push_back(parse_grant(text, true)); });
  app.add_option("--cwd", wasi.working_directory, "Start the guest in this directory of its own")
      ->option_text("DIR");
  add_repeated(app, "--env", "NAME[=VALUE]", "Set a variable, or pass on the host's",
               [&](const std::string& text) { set_variable(wasi.environment, text); });
  add_timeout(app, options);
  const auto set_fuel = [&options](uint64_t fuel) {
    options.fuel = fuel;
    options.engine.burns_fuel = true;
  };
  app.add_option_function<uint64_t>("--fuel", set_fuel, "Stop after so many calls and loop rounds")
      ->option_text("N")
      ->check(expecting(CLI::TypeValidator<uint64_t>{}, "a whole number"));
  add_size(app, "--max-memory", options.limits.max_memory,
           "Limit memories, tables and heap together (64M, 2G)");
  add_size(app, "--max-stack", options.limits.max_stack, "Limit the call stack (default: 8M)");
  app.add_option("--max-threads", options.limits.max_threads,
                 "Limit the threads besides the main one (default: 1024)")
      ->option_text("N")
      ->check(expecting(CLI::TypeValidator<uint32_t>{}, "a number of threads"));
}

void add_diagnostic_options(CLI::App& app, Options& options) {
  app.option_defaults()->group("Diagnostics, on stderr");
  EngineOptions& engine = options.engine;
  app.add_flag_callback(
      "--trace-unwind", [&] { engine.trace_unwind = write_to_stderr; },
      "Print each throw, each frame left and each catch");
  add_repeated(app, "--dump", "ir|asm", "Print each function that is compiled",
               [&](const std::string& what) {
                 (what == "ir" ? engine.dump_ir : engine.dump_asm) = write_to_stderr;
               })
      ->check(expecting(CLI::IsMember{{"ir", "asm"}}, "ir or asm"));
  app.add_flag("--stats", options.stats, "Print where the time went, and what threw most");
  app.add_option_function<std::string>(
         "--profile", [&](const std::string& path) { options.profile = path; },
         "Sample the guest's stacks into a file for speedscope")
      ->option_text("FILE");
  app.add_flag("--perf-map", engine.perf_map, "Name compiled functions in /tmp/perf-PID.map");
}

// As under `trap '' PIPE`, where a native program gets EPIPE too.
bool ignores_sigpipe() {
  struct sigaction action {};
  sigaction(SIGPIPE, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

// `rest` is what the parser did not take: MODULE and all after it, behind any unknown options.
void take_operands(Options& options, std::span<const std::string> rest) {
  if (!rest.empty() && rest.front() == "--") {
    rest = rest.subspan(1);
  } else if (!rest.empty() && rest.front().starts_with('-')) {
    throw CommandLineError{"unknown option " + printable(rest.front())};
  }
  if (rest.empty()) {
    throw CommandLineError{"no module given"};
  }
  options.module = rest.front();
  options.guest_arguments.assign(rest.begin() + 1, rest.end());
  options.wasi.arguments.assign(rest.begin(), options.invoke ? rest.begin() + 1 : rest.end());
  options.wasi.arguments.front() = options.argv0.value_or(options.module);
}

}  // namespace

std::string host_variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value == nullptr ? "" : value;
}

std::optional<Options> parse_command_line(std::span<const char* const> arguments) {
  Options options;
  options.engine.interruptible_loops = false;  // Unless there is a timeout.
  options.wasi.inherit_streams();
  options.wasi.max_descriptors = descriptors_under_node;
  options.wasi.exit_on_broken_pipe = !ignores_sigpipe();

  CLI::App app{"Runs a WebAssembly module built for WASI or by Emscripten.", "wasm-run"};
  app.formatter(std::make_shared<HelpFormatter>());
  app.footer(footer);
  app.prefix_command();
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version", fmt::format("wasm-run {}", version()), "Print the version");
  app.option_defaults()->take_last();
  add_running_options(app, options);
  add_sandbox_options(app, options);
  add_diagnostic_options(app, options);

  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw CommandLineError{printable(error.what())};
  }
  take_operands(options, app.remaining());
  options.engine.counts_throws = options.stats;
  // Samples are taken where interruptions are.
  options.engine.interruptible_loops |= options.profile.has_value();
  return options;
}

}  // namespace backstop::cli
