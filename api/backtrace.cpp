#include <backstop/backtrace.h>

#include <backstop/binding.h>
#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <span>

#include "runtime/module/demangle.h"
#include "runtime/module/printable.h"
#include "runtime/module/source_info.h"

namespace backstop {
namespace {

// Recursion through at most this many functions is folded.
constexpr size_t longest_period = 8;
constexpr size_t fewest_repeats = 3;
// A longer listing keeps its two ends.
constexpr size_t innermost_lines = 48;
constexpr size_t outermost_lines = 16;
constexpr size_t longest_name = 1000;

void describe(const Backtrace& backtrace, const Frame& frame, uint64_t depth,
              std::vector<BacktraceLine>& described) {
  std::vector<SourceLocation> locations = backtrace.source_of(frame);
  if (locations.empty()) {
    locations.emplace_back();
  }
  // Reports know the C library's functions by the names of the name section.
  if (!frame.function_name.empty()) {
    locations.back().function_name = frame.function_name;
  }
  for (const SourceLocation& location : locations) {
    const std::string name = function_name_of({location.function_name, frame.function_index, 0});
    const std::string place =
        location.line == 0 ? fmt::format("{:#x}", frame.offset)
                           : rt::describe_line(location.file, location.line, location.column);
    const bool is_inlined = &location != &locations.back();
    described.push_back({name, is_inlined ? place + " (inlined)" : place, depth});
  }
}

struct Cycle {
  size_t period = 1;
  size_t repeats = 0;
};

// The shortest run at the start of `frames` that repeats often enough to be folded.
Cycle find_cycle(std::span<const Frame> frames) {
  for (size_t period = 1; period <= longest_period && period < frames.size(); ++period) {
    const auto rest = frames.subspan(period);
    const auto equal = std::mismatch(rest.begin(), rest.end(), frames.begin()).first - rest.begin();
    const size_t repeats = static_cast<size_t>(equal) / period;
    if (repeats >= fewest_repeats) {
      return {period, repeats};
    }
  }
  return {};
}

// A frame, or a note that stands for `count` frames.
struct Line {
  const Frame* frame = nullptr;
  uint64_t count = 1;
  size_t period = 0;
};

void append_folded(std::vector<Line>& lines, std::span<const Frame> frames) {
  while (!frames.empty()) {
    const Cycle cycle = find_cycle(frames);
    for (const Frame& frame : frames.first(cycle.period)) {
      lines.push_back({.frame = &frame});
    }
    if (cycle.repeats > 0) {
      lines.push_back({.count = cycle.period * cycle.repeats, .period = cycle.period});
    }
    frames = frames.subspan(cycle.period * (cycle.repeats + 1));
  }
}

void drop_middle(std::vector<Line>& lines) {
  if (lines.size() <= innermost_lines + outermost_lines + 1) {
    return;
  }
  const auto first = lines.begin() + innermost_lines;
  const auto last = lines.end() - outermost_lines;
  Line gap{.count = 0};
  std::for_each(first, last, [&](const Line& line) { gap.count += line.count; });
  *first = gap;
  lines.erase(first + 1, last);
}

std::string describe_gap(const Line& line) {
  if (line.period == 0) {
    return fmt::format("... {} more frame{}", line.count, line.count == 1 ? "" : "s");
  }
  if (line.period == 1) {
    return fmt::format("... the frame above, {} more times", line.count);
  }
  return fmt::format("... the {} frames above, {} more times", line.period,
                     line.count / line.period);
}

}  // namespace

std::string function_name_of(const Frame& frame) {
  if (frame.function_name.empty()) {
    return fmt::format("function {}", frame.function_index);
  }
  const std::string name = rt::demangle(frame.function_name);
  return printable(name.size() > longest_name ? name.substr(0, longest_name) + "..." : name);
}

std::vector<BacktraceLine> lines_of(const Backtrace& backtrace) {
  const std::span<const Frame> frames = backtrace.frames;
  const size_t gap = backtrace.omitted > 0 ? std::min(backtrace.omitted_before, frames.size()) : 0;
  std::vector<Line> lines;
  append_folded(lines, frames.first(gap));
  if (backtrace.omitted > 0) {
    lines.push_back({.count = backtrace.omitted});
  }
  append_folded(lines, frames.subspan(gap));
  drop_middle(lines);

  std::vector<BacktraceLine> described;
  uint64_t depth = 0;
  for (const Line& line : lines) {
    if (line.frame != nullptr) {
      describe(backtrace, *line.frame, depth, described);
    } else {
      described.push_back({describe_gap(line), "", depth});
    }
    depth += line.count;
  }
  return described;
}

std::string to_string(const Backtrace& backtrace) {
  std::string text;
  for (const auto& [subject, place, depth] : lines_of(backtrace)) {
    text += place.empty() ? fmt::format("  {}\n", subject)
                          : fmt::format("  #{} {} at {}\n", depth, subject, place);
  }
  return text;
}

std::ostream& operator<<(std::ostream& out, const Backtrace& backtrace) {
  return out << to_string(backtrace);
}

std::string printable(std::string_view text) {
  return rt::printable(text);
}

}  // namespace backstop
