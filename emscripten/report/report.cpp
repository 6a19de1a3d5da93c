// Words a failure so that it reads the same whichever encoding and form the guest was built in.

#include <backstop/emscripten.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "api/threads.h"
#include "emscripten/program/guest.h"
#include "emscripten/program/program.h"
#include "emscripten/program/stack_pointer.h"
#include "emscripten/report/thrown_object.h"

namespace backstop {
namespace emscripten {
namespace {

constexpr size_t longest_text = 4000;

// Functions of the C and C++ libraries that one encoding has in the module and another imports.
constexpr auto plumbing = std::to_array<std::string_view>(
    {"_Unwind_RaiseException", "__cxa_throw", "__cxa_rethrow", "__cxa_rethrow_primary_exception",
     "__wasm_longjmp", "emscripten_longjmp", "__clang_call_terminate"});

struct AbortPath {
  std::string_view function;
  std::string_view cause;
};

// Callers before their callees.
constexpr auto abort_paths = std::to_array<AbortPath>({
    {"std::terminate()", ": std::terminate was called"},
    {"__assert_fail", ": assertion failed"},
    {"abort", ""},
    {"_abort_js", ""},
});
constexpr size_t longest_abort_path = 6;

struct Report {
  std::string cause;
  Backtrace backtrace = {};
  std::vector<std::string> notes = {};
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

void drop_innermost(Backtrace& backtrace, size_t count) {
  backtrace.frames.erase(backtrace.frames.begin(), backtrace.frames.begin() + count);
  backtrace.omitted_before -= std::min(backtrace.omitted_before, count);
}

void drop_plumbing(Backtrace& backtrace) {
  const auto first_kept = std::ranges::find_if(backtrace.frames, [](const Frame& frame) {
    return std::ranges::find(plumbing, frame.function_name) == plumbing.end();
  });
  drop_innermost(backtrace, first_kept - backtrace.frames.begin());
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

Report report_exception(const Instance* instance, const Exception& exception) {
  Report report{.cause = "uncaught exception with " + describe_payload(exception),
                .backtrace = exception.backtrace()};
  if (instance == nullptr || !internal::is_alive(exception)) {
    return report;
  }
  if (const std::optional<CppException> thrown = cpp_exception(*instance, exception)) {
    report.cause = "uncaught C++ exception " + to_text(*thrown);
    if (cannot_catch(module_of(*instance))) {
      report.notes.emplace_back(
          "the module has no handlers; unless it is built with -fwasm-exceptions or -fexceptions, "
          "emcc leaves out every catch");
    }
  } else if (is_longjmp(*instance, exception)) {
    report.cause = "longjmp found no active setjmp to return to";
  } else {
    report.cause =
        fmt::format("uncaught exception with {} and {}", name_of_tag(*instance, exception.tag()),
                    describe_payload(exception));
  }
  return report;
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

Report report_trap(const Instance* instance, const Trap& trap) {
  Report report{.cause = fmt::format("trap: {}", trap.message()), .backtrace = trap.backtrace()};
  if (trap.kind() == TrapKind::stack_exhausted) {
    report.notes.emplace_back(
        "unless the recursion is endless, a larger --max-stack (StoreLimits::max_stack) lets it go "
        "deeper");
  }
  const bool is_abort = trap.kind() == TrapKind::host && trap.message().starts_with(abort_prefix);
  if (is_abort && trap.message() != abort_prefix) {
    report.cause = trap.message();
    return report;
  }
  if (!is_abort && trap.kind() != TrapKind::unreachable) {
    return report;
  }
  if (const std::optional<std::string> cause = explain_abort(report.backtrace); cause || is_abort) {
    report.cause = cause.value_or(std::string{abort_prefix});
  } else if (instance != nullptr && aborts_by_trapping(module_of(*instance))) {
    report.notes.emplace_back(
        "in a standalone module, abort(), a failed assert and std::terminate() end in this trap, "
        "as does a throw that was built without -fwasm-exceptions or -fexceptions");
  }
  const auto object = instance == nullptr ? std::nullopt : find_live_object(*instance);
  if (const auto thrown = object ? inspect(*instance, *object) : std::nullopt) {
    report.notes.insert(report.notes.begin(), "a C++ exception was active: " + to_text(*thrown));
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
  return {.cause = failure.message()};
}

std::string describe(const Instance* instance, const Failure& failure) {
  Report report = make_report(instance, failure);
  drop_plumbing(report.backtrace);
  const std::vector<Frame>& frames = report.backtrace.frames;
  const auto is_nameless = [](const Frame& frame) { return frame.function_name.empty(); };
  if (!frames.empty() && std::ranges::all_of(frames, is_nameless)) {
    report.notes.emplace_back(
        "the module has no function names; emcc keeps them with --profiling-funcs");
  }
  std::string text = report.cause + "\n";
  if (report.backtrace.thread != 0) {
    text += fmt::format("in thread {}{}\n", report.backtrace.thread, frames.empty() ? "" : ":");
  }
  text += to_string(report.backtrace);
  for (const std::string& note : report.notes) {
    text += fmt::format("note: {}\n", note);
  }
  return text;
}

}  // namespace
}  // namespace emscripten

std::string describe(const Instance& instance, const Failure& failure) {
  if (!internal::is_alive(instance)) {
    return describe(failure);
  }
  const Instance failed = internal::twin_that_failed(instance, failure);
  return emscripten::describe(&failed, failure);
}

std::string describe(const Failure& failure) {
  return emscripten::describe(nullptr, failure);
}

}  // namespace backstop
