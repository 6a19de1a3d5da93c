#include "js/wasm/traces.h"

#include <backstop/error.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "js/engine/methods.h"

namespace backstop::js {
namespace {

constexpr std::string_view marker = Realm::marker_line;
// V8 has a hash of the module here. A Frame does not say which module it is of.
constexpr std::string_view module_address = "wasm://wasm/00000000";
// What a frame takes beside its name, with its share of the backtrace's sources.
constexpr uint64_t frame_cost = 160;
// A report has room for no more frames than this. Scripts make errors in their thousands.
constexpr uint64_t usual_frame_count = 64;

uint64_t cost_of(std::span<const Backtrace> runs) {
  uint64_t cost = runs.size_bytes();
  for (const Backtrace& run : runs) {
    for (const Frame& frame : run.frames) {
      cost += frame_cost + frame.function_name.size();
    }
  }
  return cost;
}

struct KeptRuns final : Native {
  static constexpr const char* name = "the frames of Wasm";

  KeptRuns(const Realm& realm, std::vector<Backtrace> kept)
      : runs(std::move(kept)), charge(realm.heap().account(), cost_of(runs)) {}

  std::vector<Backtrace> runs;
  Charge charge;
};

void append_for_report(std::string& text, const Backtrace& run) {
  for (const BacktraceLine& line : lines_of(run)) {
    text += line.place.empty() ? fmt::format("    {}\n", line.subject)
                               : fmt::format("    at {} (wasm:{})\n", line.subject, line.place);
  }
}

void append_as_v8(std::string& text, const Backtrace& run) {
  for (const Frame& frame : run.frames) {
    const std::string place = fmt::format("{}:wasm-function[{}]:{:#x}", module_address,
                                          frame.function_index, frame.offset);
    text += frame.function_name.empty()
                ? fmt::format("    at {}\n", place)
                : fmt::format("    at {} ({})\n", printable(frame.function_name), place);
  }
}

size_t count_markers(std::string_view frames) {
  size_t count = 0;
  for (size_t at = frames.find(marker); at != std::string_view::npos;
       at = frames.find(marker, at + marker.size())) {
    ++count;
  }
  return count;
}

// Past the first `most` frames, a run has only its length.
std::vector<Backtrace> with_live_runs(std::vector<Backtrace> runs, const RunningImport* import,
                                      uint64_t most = usual_frame_count) {
  for (; import != nullptr; import = import->outer) {
    const StackMark* const outer = import->outer == nullptr ? nullptr : &import->outer->mark;
    most -= runs.emplace_back(import->mark.frames_since(outer, most)).frames.size();
  }
  return runs;
}

JsValue join_for_library(Traces& traces, const Arguments& arguments) {
  std::span<const Backtrace> runs;
  if (arguments.has(1)) {
    runs = arguments.native<KeptRuns>(1).runs;
  }
  const FrameForm form = arguments.flag(2) ? FrameForm::v8 : FrameForm::report;
  return arguments.realm().string(traces.join(arguments.text(0), runs, form));
}

}  // namespace

// A trap has all live frames, also those beyond the JavaScript that made the call.
Backtrace innermost_run(const Trap& trap, const RunningImport* enclosing, FailedOn stack) {
  Backtrace run = trap.backtrace();
  if (enclosing != nullptr && stack == FailedOn::this_stack) {
    const Backtrace outer = enclosing->mark.frames_since(nullptr, 0);
    const uint64_t all = run.frames.size() + run.omitted;
    const uint64_t inner = all - std::min(all, outer.omitted);
    const size_t known = run.omitted > 0 ? run.omitted_before : all;
    run.frames.resize(std::min<uint64_t>(inner, known));
    run.omitted = inner - run.frames.size();
    run.omitted_before = run.frames.size();
  }
  return run;
}

std::string Traces::join(std::string_view script_frames, std::span<const Backtrace> runs,
                         FrameForm form) const {
  const auto append = form == FrameForm::v8 ? append_as_v8 : append_for_report;
  std::string text;
  while (!script_frames.empty()) {
    const size_t last = std::min(script_frames.find('\n'), script_frames.size() - 1);
    const std::string_view line = script_frames.substr(0, last + 1);
    script_frames.remove_prefix(line.size());
    if (line == marker && !runs.empty()) {
      append(text, runs.front());
      runs = runs.subspan(1);
    } else {
      text += with_true_column(line);
    }
  }
  return text;
}

// Minified code is all on the first line, where QuickJS counts a module's wrapper too.
std::string Traces::with_true_column(std::string_view line) const {
  constexpr std::string_view first_line = ":1:";
  const size_t file_end = line.rfind(first_line);
  if (file_end == std::string_view::npos) {
    return std::string{line};
  }
  const std::string_view before = line.substr(0, file_end + first_line.size());
  uint32_t column = 0;
  const char* const end = line.data() + line.size();
  const std::string_view after{std::from_chars(line.data() + before.size(), end, column).ptr, end};
  // A path begins at the first slash, unless the function's name has one.
  for (size_t start = line.find('/'); start < file_end; start = line.find('/', start + 1)) {
    const bool can_begin = start > 0 && (line[start - 1] == '(' || line[start - 1] == ' ');
    const auto wrapper = wrapper_lengths_.find(line.substr(start, file_end - start));
    if (can_begin && wrapper != wrapper_lengths_.end() && column > wrapper->second) {
      return fmt::format("{}{}{}", before, column - wrapper->second, after);
    }
  }
  return std::string{line};
}

std::string Traces::frames_around_run() const {
  return std::string{marker} + realm_.backtrace();
}

void Traces::trace(const JsValue& error, Backtrace run, const RunningImport* enclosing) {
  const JsValue runs = keep(with_live_runs({std::move(run)}, enclosing));
  set_frames_.call({error, realm_.string(frames_around_run()), runs});
}

void Traces::adopt(const JsValue& thrown, const RunningImport& import) try {
  if (JS_IsError(realm_.context(), thrown.raw()) == 0) {
    return;
  }
  // The library's errors have a getter instead.
  const JsValue stack = thrown.own_value("stack");
  const std::string frames = stack.is_string() ? stack.text() : "";
  if (!frames.starts_with("    at ")) {
    return;
  }
  const std::string around = frames_around_run();
  if (frames.ends_with(around)) {
    // It may have left other runs already, where there was no stack to do this.
    std::vector<Backtrace> lost(count_markers(frames) - count_markers(around));
    set_frames_.call({thrown, stack, keep(with_live_runs(std::move(lost), &import))});
  }
} catch (const Thrown&) {
  // The error matters more than its frames.
  JS_FreeValue(realm_.context(), JS_GetException(realm_.context()));
}

JsValue Traces::live_runs(const RunningImport* innermost, double limit) const {
  if (innermost == nullptr) {
    return {};
  }
  const auto most =
      static_cast<uint64_t>(std::fmin(std::fmax(limit, usual_frame_count), UINT32_MAX));
  return keep(with_live_runs({}, innermost, most));
}

void Traces::note_interruption(const RunningImport* innermost) {
  interrupted_runs_ = with_live_runs({}, innermost);
}

std::string Traces::frames_of_interruption() const {
  return join(realm_.interrupted_at().value_or(""), interrupted_runs_, FrameForm::report);
}

JsValue Traces::keep(std::vector<Backtrace> runs) const try {
  return realm_.wrap(std::make_unique<KeptRuns>(realm_, std::move(runs)));
} catch (const ResourceError&) {
  return {};
}

void Traces::define_methods_in(const JsValue& target) {
  define_methods<Traces>(realm_, target, *this,
                         {
                             {"setErrorHooks",
                              [](Traces& traces, const Arguments& arguments) {
                                traces.realm_.set_error_class(arguments.function(0));
                                traces.set_frames_ = arguments.function(1);
                                return JsValue{};
                              }},
                             {"noteWrapper",
                              [](Traces& traces, const Arguments& arguments) {
                                traces.wrapper_lengths_[arguments.text(0)] =
                                    static_cast<uint32_t>(arguments.integer(1));
                                return JsValue{};
                              }},
                             {"joinFrames", join_for_library},
                         });
}

}  // namespace backstop::js
