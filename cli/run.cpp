#include "cli/run.h"

#include <backstop/backstop.h>
#include <backstop/budget.h>
#include <backstop/emscripten.h>
#include <backstop/report.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <optional>

#include "cli/hints.h"
#include "cli/invoke.h"
#include "cli/profile.h"
#include "cli/report.h"
#include "cli/script.h"
#include "cli/status.h"
#include "cli/watchdog.h"

namespace backstop::cli {
namespace {

constexpr auto entry_points = std::to_array<std::string_view>(
    {"_start", "main", "__main_argc_argv", "_emscripten_proxy_main", "emscripten_proxy_main"});

// Adds the time of its own life to a total.
class Stopwatch {
 public:
  explicit Stopwatch(Seconds& total) : total_(total) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { total_ += std::chrono::steady_clock::now() - start_; }

 private:
  Seconds& total_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

template <typename Action>
auto timed(Seconds& total, const Action& action) {
  const Stopwatch stopwatch{total};
  return action();
}

Engine make_engine(EngineOptions options, std::optional<Profile>& profile) {
  if (profile) {
    options.on_sample = std::bind_front(&Profile::add, &*profile);
  }
  try {
    return Engine{options};
  } catch (const UsageError& error) {
    throw CommandLineError{error.what()};
  }
}

// Each of the guest's threads has a store, and fuel, of its own.
Emscripten add_host(Linker& linker, const Module& module, const Options& options,
                    const ThrowCounter& throws) {
  WasiOptions wasi = options.wasi;
  wasi.link_thread = [&options, throws](Linker& each) {
    if (options.fuel) {
      set_fuel(each.store(), *options.fuel);
    }
    if (options.stats) {
      throws.watch(each.store());
    }
  };
  wasi.link_thread(linker);
  try {
    return add_emscripten(linker, module, wasi);
  } catch (const ResourceError& unusable_directory) {
    throw CommandLineError{unusable_directory.what()};
  }
}

std::string describe_position(std::string_view thread, const Backtrace& backtrace) {
  if (backtrace.frames.empty()) {
    return fmt::format("{} is idle in its event loop\n", thread);
  }
  return fmt::format("in {}:\n{}", thread, to_string(backtrace));
}

// One guest, from linking to the report on how it ended.
class Session {
 public:
  Session(const Options& options, const Engine& engine, const Module& module,
          const ThrowCounter& throws)
      : options_(options),
        module_(module),
        store_(engine, options.limits),
        linker_(store_),
        host_(add_host(linker_, module, options, throws)) {
    if (options.trap_unknown_imports) {
      linker_.trap_unknown_imports();
    }
  }

  int run(std::span<const Value> arguments, Watchdog& watchdog, Timings& timings) {
    watchdog.watch(store_);
    const Result<int> result = attempt([&] {
      instance_ = timed(timings.instantiate, [&] { return linker_.instantiate(module_); });
      return timed(timings.run, [&] { return enter(*instance_, arguments); });
    });
    const int status = result ? result.value() : conclude(result.failure());
    if (status != status::success && status != WasiOptions::broken_pipe_status) {
      suggest_grant(module_, options_.wasi, host_.wasi());
    }
    report_unsaved_files(host_.unsaved_files(), options_.wasi);
    return status;
  }

  int check_link() {
    const std::vector<Import> missing = linker_.check(module_);
    fmt::print("{} links{}\n", printable(options_.module),
               missing.empty() ? "" : ", but fails if it calls any of these missing imports:");
    for (const Import& import : missing) {
      fmt::print("  {}.{}\n", printable(import.module), printable(import.name));
    }
    return status::success;
  }

 private:
  int enter(const Instance& instance, std::span<const Value> arguments) const {
    if (!options_.invoke) {
      return run_program(instance);
    }
    // A reactor's constructors must not run twice.
    if (*options_.invoke != "_initialize" && *options_.invoke != "__wasm_call_ctors") {
      host_.initialize(instance);
    }
    for (const Value& result : instance.func(*options_.invoke).call(arguments)) {
      fmt::print("{}\n", to_string(result));
    }
    // Now, while the watchdog runs, since a full pipe may block it.
    flush_stdout();
    return status::success;
  }

  int run_program(const Instance& instance) const {
    try {
      return host_.run(instance);
    } catch (const LinkError& error) {
      if (std::ranges::any_of(entry_points,
                              [&](auto name) { return instance.find(name).has_value(); })) {
        throw;
      }
      throw LinkError{
          fmt::format("{}\n{}{}", error.what(), list_functions(module_), advice_on_invoking())};
    }
  }

  std::string_view advice_on_invoking() const {
    if (std::ranges::count(options_.guest_arguments, "--invoke") != 0) {
      return " Put --invoke before the module: all that follows it goes to the guest.";
    }
    const auto is_function = [](const Export& entry) {
      return std::holds_alternative<FuncType>(entry.type);
    };
    return std::ranges::any_of(module_.exports(), is_function) ? " --invoke NAME calls one." : "";
  }

  // Without other threads, there is no need to name the main one.
  std::string describe_positions(const Backtrace& main) {
    const std::vector<Backtrace> others = store_.stop_threads();
    std::string text =
        others.empty() ? to_string(main) : describe_position("the main thread", main);
    for (const Backtrace& other : others) {
      text += describe_position(fmt::format("thread {}", other.thread), other);
    }
    return text;
  }

  int conclude(const Failure& failure) {
    if (failure.error()) {
      failure.raise();
    }
    if (const Exit* exit = failure.exit()) {
      return exit->status();
    }
    if (const Trap* trap = failure.trap(); trap && trap->kind() == TrapKind::interrupted) {
      report(fmt::format("{}\n{}", describe_timeout(options_.timeout.value_or(Seconds{})),
                         describe_positions(trap->backtrace())));
      return status::timed_out;
    }
    if (const Trap* trap = failure.trap(); trap && trap->kind() == TrapKind::out_of_fuel) {
      const uint32_t thread = trap->backtrace().thread;
      report(fmt::format("ran out of fuel after {} units{}\n{}", options_.fuel.value_or(0),
                         thread == 0 ? "" : fmt::format(" in thread {}", thread),
                         to_string(trap->backtrace())));
      return status::timed_out;
    }
    report(instance_ ? describe(*instance_, failure, {.quotes_source = true}) : describe(failure));
    return status::guest_failed;
  }

  const Options& options_;
  Module module_;
  Store store_;
  Linker linker_;
  Emscripten host_;
  std::optional<Instance> instance_;
};

}  // namespace

int run(const Options& options) {
  Watchdog watchdog{options.timeout};
  Timings timings;
  std::optional<Profile> profile;
  if (options.profile) {
    profile.emplace(*options.profile);
  }
  const ThrowCounter throws;
  const Engine engine = make_engine(options.engine, profile);
  if (options.is_script) {
    return run_script(options, engine, watchdog);
  }
  const Module module = timed(timings.load, [&] { return load_program(engine, options.module); });
  if (profile) {
    profile->open(options.module);
  }

  int status = status::success;
  if (!options.check || options.check_link) {
    const std::vector<Value> arguments =
        options.invoke ? parse_arguments(module, *options.invoke, options.guest_arguments)
                       : std::vector<Value>{};
    Session session{options, engine, module, throws};
    status = options.check_link ? session.check_link() : session.run(arguments, watchdog, timings);
  }
  if (options.stats) {
    report_statistics(engine.statistics(), timings, throws.sites());
  }
  if (profile) {
    profile->write(options.module);
  }
  return status;
}

}  // namespace backstop::cli
