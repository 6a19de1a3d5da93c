#include "cli/report.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <string>
#include <system_error>

#include "cli/colour.h"

namespace backstop::cli {
namespace {

std::string phase(std::string_view name, std::chrono::duration<double, std::milli> time,
                  std::string_view detail = "") {
  return fmt::format("  {:<22}{:>10.2f} ms{}{}\n", name, time.count(), detail.empty() ? "" : "  ",
                     detail);
}

double peak_mebibytes() {
  constexpr double kibibytes_in_mebibyte = 1024;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / kibibytes_in_mebibyte;
}

std::string describe_throws(std::span<const ThrowSite> sites) {
  constexpr size_t most_shown = 10;
  if (sites.empty()) {
    return {};
  }
  std::string text = fmt::format("  {:>10}  {:>11}  type and place\n", "throws", "frames left");
  for (const ThrowSite& site : sites.first(std::min(sites.size(), most_shown))) {
    const Frame& frame = site.place.frames.front();
    const std::vector<SourceLocation> source = site.place.source_of(frame);
    const std::string place =
        source.empty() || source.back().line == 0
            ? fmt::format("{:#x}", frame.offset)
            : fmt::format("{}:{}", printable(source.back().file), source.back().line);
    text += fmt::format("  {:>10}  {:>11.1f}  {} in {} at {}\n", site.count, site.frames_left,
                        site.type_name.empty() ? "an exception" : printable(site.type_name),
                        function_name_of(frame), place);
  }
  if (sites.size() > most_shown) {
    text += fmt::format("  and {} more places\n", sites.size() - most_shown);
  }
  return text;
}

}  // namespace

void write_to_stderr(std::string_view text) {
  // There is nowhere to say that this failed.
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

void flush_stdout() {
  if (std::fflush(stdout) != 0) {
    throw std::system_error{errno, std::generic_category(), "cannot write to stdout"};
  }
}

void report(std::string_view message) {
  const std::string text =
      fmt::format("wasm-run: {}{}", message, message.ends_with('\n') ? "" : "\n");
  write_to_stderr(wants_colour() ? in_colour(text) : text);
}

void report_statistics(const Statistics& statistics, const Timings& timings,
                       std::span<const ThrowSite> throws) {
  std::string text = "statistics\n";
  text += phase("load", timings.load, fmt::format("{} bytes", statistics.module_bytes));
  text += phase("  of it, validating", statistics.load_time);
  text += phase("instantiate", timings.instantiate);
  text += phase("run", timings.run);
  text += phase("compile, guest waiting", statistics.foreground_compile_time);
  text += phase("compile, in background", statistics.background_compile_time);
  text +=
      fmt::format("  compiled {} functions and {} loop entries: {} bytes into {} of machine code\n",
                  statistics.functions_compiled, statistics.loops_compiled,
                  statistics.compiled_bytes, statistics.machine_code_bytes);
  text += fmt::format("  took {} functions from the code cache\n", statistics.functions_restored);
  text += fmt::format("  peak memory {:.1f} MiB\n", peak_mebibytes());
  report(text + describe_throws(throws));
}

}  // namespace backstop::cli
