// Words a failure so that it reads the same whichever encoding and form the guest was built in.

#include <backstop/emscripten.h>
#include <backstop/report.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "api/threads.h"
#include "emscripten/program/c_stack.h"
#include "emscripten/program/guest.h"
#include "emscripten/program/program.h"
#include "emscripten/program/stack_pointer.h"
#include "emscripten/report/origins.h"
#include "emscripten/report/plumbing.h"
#include "emscripten/report/source_text.h"
#include "emscripten/report/thrown_object.h"
#include "runtime/module/demangle.h"

namespace backstop {
namespace emscripten {
namespace {

constexpr size_t longest_text = 4000;

// A forged chain of nested exceptions may be circular.
constexpr size_t longest_chain = 16;
constexpr std::string_view terminate_cause = ": std::terminate was called";

struct AbortPath {
  std::string_view function;
  std::string_view cause;
};

// Callers before their callees.
constexpr auto abort_paths = std::to_array<AbortPath>({
    {"std::terminate()", terminate_cause},
    {"_ZSt9terminatev", terminate_cause},
    {"__assert_fail", ": assertion failed"},
    {"abort", ""},
    {"_abort_js", ""},
});
constexpr size_t longest_abort_path = 6;

struct Section {
  std::string heading;
  Backtrace backtrace = {};
};

// The first section has the cause as its heading.
struct Report {
  std::vector<Section> sections;
  std::vector<std::string> notes = {};

  std::string& cause() { return sections.front().heading; }
};

// Keeps the line breaks of a guest's message, but indents them, so that it cannot pose as ours.
std::string quote(std::string_view text) {
  const bool is_cut = text.size() > longest_text;
  text = text.substr(0, longest_text);
  text = text.substr(0, text.find_last_not_of('\n') + 1);
  std::string quoted;
  for (size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    quoted += printable(text.substr(0, end)) + "\n    | ";
    text.remove_prefix(end + 1);
  }
  return quoted + printable(text) + (is_cut ? "..." : "");
}

std::string to_text(const CppException& exception) {
  return quote(exception.type_name) + (exception.what ? ": " + quote(*exception.what) : "");
}

std::string name_of_tag(const Instance& instance, const AnyTag& tag) {
  const rt::Instance& owner = internal::runtime_of(instance);
  for (const rt::TagIndex index : owner.module->tags.indices()) {
    if (&owner.tag(index) != &internal::runtime_of(tag)) {
      continue;
    }
    std::string_view name = owner.module->tag_name(index);
    for (const rt::Export& entry : owner.module->exports) {
      if (name.empty() && entry.kind == rt::ExternalKind::tag && entry.index == rt::raw(index)) {
        name = entry.name;
      }
    }
    return fmt::format("tag {}", name.empty() ? std::to_string(rt::raw(index)) : quote(name));
  }
  return "a tag of another module";
}

std::string describe_payload(const Exception& exception) {
  const auto parts = internal::describe_payload(exception);
  if (!parts) {
    return "a payload that went with its store";
  }
  return parts->empty() ? "no payload" : fmt::format("payload ({})", fmt::join(*parts, ", "));
}

// Without flags, emcc compiles `throw` but leaves out every `catch`.
bool cannot_catch(const rt::Module& module) {
  return find_tag(module, private_export::cpp_tag) &&
         !find_function(module, {"__cxa_can_catch"}, "iiii");
}

// `last` stands in for a throw that is not remembered.
void add_history(Report& report, const Instance& instance, const TypedObject& object,
                 const std::string& heading, const Backtrace& last = {}) {
  ThrowHistory history = history_of(instance, object);
  const bool ends_in_last = !history.throws.empty() && history.throws.back().frames == last.frames;
  if (!last.frames.empty() && !ends_in_last) {
    history = {.throws = {last}, .is_whole = true};
  }
  report.sections.push_back({heading});
  if (!history.is_whole) {
    report.notes.emplace_back("the first throw was too long ago to be shown");
  }
  for (const Backtrace& backtrace : history.throws) {
    if (history.is_whole && &backtrace == &history.throws.front()) {
      report.sections.back().backtrace = backtrace;
    } else {
      report.sections.push_back({"thrown again:", backtrace});
    }
  }
}

void add_nested(Report& report, const Instance& instance, TypedObject object) {
  for (size_t depth = 0; depth < longest_chain; ++depth) {
    const std::optional<TypedObject> nested = find_nested_object(instance, object);
    const std::optional<CppException> thrown = nested ? inspect(instance, *nested) : std::nullopt;
    if (!nested || !thrown) {
      return;
    }
    object = *nested;
    add_history(report, instance, object, "caused by " + to_text(*thrown));
  }
}

Report report_exception(const Instance* instance, const Exception& exception) {
  if (instance == nullptr || !internal::is_alive(exception)) {
    return {{{"uncaught exception with " + describe_payload(exception), exception.backtrace()}}};
  }
  const std::optional<TypedObject> object = find_thrown_object(*instance, exception);
  if (const auto thrown = object ? inspect(*instance, *object) : std::nullopt; object && thrown) {
    Report report;
    add_history(report, *instance, *object, "uncaught C++ exception " + to_text(*thrown),
                exception.backtrace());
    add_nested(report, *instance, *object);
    if (cannot_catch(module_of(*instance))) {
      report.notes.emplace_back(
          "the module has no handlers; unless it is built with -fwasm-exceptions or -fexceptions, "
          "emcc leaves out every catch");
    }
    return report;
  }
  if (is_longjmp(*instance, exception)) {
    return {{{"longjmp found no active setjmp to return to", whole_jump(*instance, exception)}}};
  }
  return {{{fmt::format("uncaught exception with {} and {}",
                        name_of_tag(*instance, exception.tag()), describe_payload(exception)),
            exception.backtrace()}}};
}

// Only the names of frames tell why the C library aborted, and that a standalone module did at all,
// for it does so by trapping. Drops the frames that belong to the aborting itself.
std::optional<std::string> explain_abort(Backtrace& backtrace) {
  const auto innermost =
      std::span{backtrace.frames}.first(std::min(backtrace.frames.size(), longest_abort_path));
  for (const auto& [function, cause] : abort_paths) {
    const auto frame = std::ranges::find(innermost, function, &Frame::function_name);
    if (frame != innermost.end()) {
      drop_innermost(backtrace, frame - innermost.begin() + 1);
      return fmt::format("{}{}", abort_prefix, cause);
    }
  }
  return std::nullopt;
}

bool aborts_by_trapping(const rt::Module& module) {
  return find_stack_pointer(module) && !is_glue_form(module);
}

// Empty if it is not known.
std::string innermost_function(Backtrace backtrace) {
  drop_plumbing(backtrace);
  if (backtrace.frames.empty()) {
    return {};
  }
  const std::vector<SourceLocation> locations = backtrace.source_of(backtrace.frames.front());
  return rt::demangle(locations.size() > 1 ? locations.front().function_name
                                           : backtrace.frames.front().function_name);
}

void add_active_exception(Report& report, const Instance& instance) {
  const std::optional<TypedObject> object = find_live_object(instance);
  const std::optional<CppException> thrown = object ? inspect(instance, *object) : std::nullopt;
  if (!object || !thrown) {
    return;
  }
  const std::string function = innermost_function(report.sections.front().backtrace);
  if (report.cause().ends_with(terminate_cause) && !function.empty()) {
    report.notes.push_back(fmt::format(
        "the exception could not leave {}, which is noexcept, unless that called std::terminate "
        "itself",
        quote(function)));
  }
  add_history(report, instance, *object, "note: a C++ exception was active: " + to_text(*thrown));
  add_nested(report, instance, *object);
}

void explain_unreachable_or_abort(Report& report, const Instance* instance, bool is_abort) {
  const std::optional<std::string> cause = explain_abort(report.sections.front().backtrace);
  if (cause || is_abort) {
    report.cause() = cause.value_or(std::string{abort_prefix});
  } else if (instance != nullptr && aborts_by_trapping(module_of(*instance))) {
    report.notes.emplace_back(
        "in a standalone module, abort(), a failed assert and std::terminate() end in this trap, "
        "as does a throw that was built without -fwasm-exceptions or -fexceptions");
  }
  if (instance != nullptr) {
    add_active_exception(report, *instance);
  }
}

Report report_trap(const Instance* instance, const Trap& trap) {
  Report report{{{fmt::format("trap: {}", trap.message()), trap.backtrace()}}};
  if (!trap.detail().empty()) {
    report.notes.emplace_back(trap.detail());
  }
  if (trap.kind() == TrapKind::stack_exhausted) {
    report.notes.emplace_back(
        "unless the recursion is endless, a larger --max-stack (StoreLimits::max_stack) lets it go "
        "deeper");
  }
  // Before any other call into the guest can fail.
  const Result<bool> overflow =
      attempt([&] { return instance != nullptr && has_overflowed(*instance); });
  const bool is_abort = trap.kind() == TrapKind::host && trap.message().starts_with(abort_prefix);
  if (is_abort && trap.message() != abort_prefix) {
    report.cause() = trap.message();
  } else if (is_abort || trap.kind() == TrapKind::unreachable) {
    explain_unreachable_or_abort(report, instance, is_abort);
  }
  if (overflow && overflow.value() && !report.cause().ends_with(stack_overflow_cause)) {
    report.cause() += fmt::format(", after {}", stack_overflow_cause);
  }
  return report;
}

Report make_report(const Instance* instance, const Failure& failure) {
  if (const Exception* exception = failure.exception()) {
    return report_exception(instance, *exception);
  }
  if (const Trap* trap = failure.trap()) {
    return report_trap(instance, *trap);
  }
  return {{{failure.message()}}};
}

std::string to_text(const Section& section) {
  std::string text = section.heading + "\n";
  if (const Backtrace& backtrace = section.backtrace; backtrace.thread != 0) {
    text += fmt::format("in thread {}{}\n", backtrace.thread, backtrace.frames.empty() ? "" : ":");
  }
  return text + to_string(section.backtrace);
}

bool lacks_names(const Backtrace& backtrace) {
  const auto is_nameless = [&](const Frame& frame) {
    const std::vector<SourceLocation> locations = backtrace.source_of(frame);
    return frame.function_name.empty() &&
           (locations.empty() || locations.back().function_name.empty());
  };
  return !backtrace.frames.empty() && std::ranges::all_of(backtrace.frames, is_nameless);
}

std::string describe(const Instance* instance, const Failure& failure,
                     const ReportOptions& options) {
  Report report = make_report(instance, failure);
  std::string text;
  bool wants_quote = options.quotes_source && instance != nullptr;
  bool has_names = true;
  for (Section& section : report.sections) {
    drop_plumbing(section.backtrace);
    has_names = has_names && !lacks_names(section.backtrace);
    const std::string source =
        wants_quote ? quote_source(section.backtrace, instance->module().path()) : "";
    wants_quote = wants_quote && source.empty();
    text += to_text(section) + source;
  }
  if (!has_names) {
    report.notes.emplace_back(
        "the module has no function names; emcc keeps them with --profiling-funcs");
  }
  for (const std::string& note : report.notes) {
    text += fmt::format("note: {}\n", note);
  }
  return text;
}

}  // namespace
}  // namespace emscripten

std::string describe(const Instance& instance, const Failure& failure,
                     const ReportOptions& options) {
  if (!internal::is_alive(instance)) {
    return describe(failure);
  }
  const Instance failed = internal::twin_that_failed(instance, failure);
  return emscripten::describe(&failed, failure, options);
}

std::string describe(const Instance& instance, const Failure& failure) {
  return describe(instance, failure, {});
}

std::string describe(const Failure& failure) {
  return emscripten::describe(nullptr, failure, {});
}

}  // namespace backstop
