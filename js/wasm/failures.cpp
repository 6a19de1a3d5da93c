#include "js/wasm/failures.h"

#include <backstop/emscripten.h>
#include <backstop/thrown_pointer.h>
#include <fmt/core.h>

#include <algorithm>
#include <sstream>
#include <string_view>
#include <utility>

namespace backstop::js {
namespace {

constexpr std::string_view wasm_place = " (wasm:";
// Adding frames takes time in proportion to the stack, at each of its levels.
constexpr size_t longest_stack = size_t{32} << 10U;

// Rewrites "  #3 name at 0x29" in the manner of QuickJS, and only indents a note.
std::string as_script_frames(const Backtrace& backtrace) {
  constexpr std::string_view separator = " at ";
  std::istringstream lines{to_string(backtrace)};
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("  #")) {
      text += fmt::format("  {}\n", line);
      continue;
    }
    const size_t name = line.find(' ', line.find('#')) + 1;
    const size_t place = line.rfind(separator);
    text += fmt::format("    at {}{}{})\n", line.substr(name, place - name), wasm_place,
                        line.substr(place + separator.size()));
  }
  return text;
}

// A trap has all live frames, also those beyond the JavaScript that made the call.
std::string innermost_run(Backtrace backtrace, const Caller* enclosing) {
  if (enclosing != nullptr) {
    const Backtrace outer = enclosing->backtrace();
    const uint64_t all = backtrace.frames.size() + backtrace.omitted;
    const uint64_t inner = all - std::min(all, outer.frames.size() + outer.omitted);
    const size_t known = backtrace.omitted > 0 ? backtrace.omitted_before : all;
    backtrace.frames.resize(std::min<uint64_t>(inner, known));
    backtrace.omitted = inner - backtrace.frames.size();
  }
  return as_script_frames(backtrace);
}

bool ends_in_wasm(std::string_view frames) {
  frames.remove_suffix(std::min<size_t>(frames.size(), 1));
  return frames.substr(frames.rfind('\n') + 1).find(wasm_place) != std::string_view::npos;
}

template <typename Find>
std::optional<std::string> explain_in(const std::vector<Instance>& instances, const Find& find) {
  for (const Instance& instance : instances) {
    if (const std::optional<CppException> found = find(instance)) {
      return printable(found->type_name + (found->what ? ": " + *found->what : ""));
    }
  }
  return std::nullopt;
}

}  // namespace

AnyTag Failures::make_tag_for(JsValue value) {
  const Tag<> tag{realm_.store()};
  values_of_tags_.emplace(identity_of(AnyTag{tag}), std::move(value));
  return tag;
}

Failure Failures::take_pending() {
  JSContext* const context = realm_.context();
  if (realm_.is_stopping()) {
    return Exit{0};
  }
  JsValue thrown = realm_.own(JS_GetException(context));
  if (thrown.is_object()) {
    if (JS_StrictEq(context, thrown.raw(), last_trap_.raw()) != 0) {
      is_trap_passing_ = true;
      return Trap{"a trap passed through JavaScript"};
    }
    const auto* object = Realm::unwrap<HeapObject>(thrown.raw());
    if (object != nullptr && object->ref().kind() == RefKind::exception) {
      objects_.keep_for_a_while(std::move(thrown));
      return object->ref().as_exception();
    }
  }
  return script_tag_(objects_.to_wasm(thrown.raw(), ValueType::externref).ref());
}

JSValue Failures::raise(const Failure& failure, const Caller* enclosing) {
  const Trap* const trap = failure.trap();
  if (trap != nullptr && trap->kind() == TrapKind::interrupted) {
    realm_.note_interruption(innermost_run(trap->backtrace(), enclosing));
  }
  if (realm_.is_stopping()) {
    return realm_.unwind();
  }
  if (trap != nullptr) {
    return JS_Throw(realm_.context(), value_of(*trap, enclosing).release());
  }
  if (const Exception* exception = failure.exception()) {
    return JS_Throw(realm_.context(), value_of(*exception, enclosing == nullptr).release());
  }
  failure.raise();
}

JsValue Failures::thrown_value_of(const Exception& exception) {
  if (const auto payload = exception.match(script_tag_)) {
    return objects_.to_js(Value{std::get<0>(*payload)});
  }
  const auto fixed = values_of_tags_.find(identity_of(exception.tag()));
  return fixed != values_of_tags_.end() ? fixed->second : objects_.to_js(Value{Ref{exception}});
}

JsValue Failures::value_of(const Exception& exception, bool is_outermost) {
  JsValue thrown = thrown_value_of(exception);
  if (JS_IsError(realm_.context(), thrown.raw()) != 0) {
    add_frames(thrown, [&] { return as_script_frames(exception.backtrace()); });
  } else if (is_outermost) {
    last_escape_ = {thrown, exception, realm_.backtrace()};
  }
  return thrown;
}

JsValue Failures::value_of(const Trap& trap, const Caller* enclosing) {
  if (!std::exchange(is_trap_passing_, false) || trap.kind() != TrapKind::host) {
    last_trap_ =
        trap.kind() == TrapKind::stack_exhausted
            ? realm_.error("Maximum call stack size exceeded", objects_.class_named("RangeError"))
            : realm_.error(trap.message(), objects_.class_named("RuntimeError"));
  }
  JsValue error = last_trap_;
  add_frames(error, [&] { return innermost_run(trap.backtrace(), enclosing); });
  return error;
}

// An error that was made elsewhere, or has come this way before, stays as it is.
template <typename Frames>
void Failures::add_frames(const JsValue& error, const Frames& frames) {
  const JsValue stack = error.get("stack");
  if (!stack.is_string()) {
    return;
  }
  std::string text = stack.text();
  if (text.size() > longest_stack) {
    return;
  }
  const std::string outer = realm_.backtrace();
  if (!text.ends_with(outer)) {
    return;
  }
  text.resize(text.size() - outer.size());
  if (!ends_in_wasm(text)) {
    error.set("stack", realm_.string(text + frames() + outer),
              JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
  }
}

std::optional<std::string> Failures::explain(const Exception& exception) const {
  return explain_in(instances_,
                    [&](const Instance& each) { return cpp_exception(each, exception); });
}

std::optional<std::string> Failures::explain(uint64_t address) const {
  return explain_in(instances_,
                    [&](const Instance& each) { return cpp_exception_at(each, address); });
}

std::string Failures::backtrace_of(JSValueConst thrown) const {
  if (!last_escape_ || JS_SameValue(realm_.context(), thrown, last_escape_->thrown.raw()) == 0) {
    return "";
  }
  return as_script_frames(last_escape_->exception.backtrace()) + last_escape_->outer_frames;
}

}  // namespace backstop::js
