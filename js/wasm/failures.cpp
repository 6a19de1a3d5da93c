#include "js/wasm/failures.h"

#include <backstop/emscripten.h>
#include <backstop/thrown_pointer.h>

#include <utility>

namespace backstop::js {
namespace {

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

Failure Failures::take_pending(const RunningImport& import) {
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
    traces_.adopt(thrown, import);
  }
  return script_tag_(objects_.to_wasm(thrown.raw(), ValueType::externref).ref());
}

JSValue Failures::raise(const Failure& failure, const RunningImport* enclosing, FailedOn stack) {
  const Trap* const trap = failure.trap();
  if (trap != nullptr && trap->kind() == TrapKind::interrupted) {
    const Backtrace run = innermost_run(*trap, enclosing, stack);
    realm_.note_interruption(traces_.join(Realm::marker_line, {&run, 1}, FrameForm::report));
  }
  if (realm_.is_stopping()) {
    return realm_.unwind();
  }
  if (trap != nullptr) {
    return JS_Throw(realm_.context(), value_of(*trap, enclosing, stack).release());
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
  if (is_outermost && JS_IsError(realm_.context(), thrown.raw()) == 0) {
    last_escape_ = {thrown, exception, traces_.frames_around_run()};
  }
  return thrown;
}

JsValue Failures::value_of(const Trap& trap, const RunningImport* enclosing, FailedOn stack) {
  if (!std::exchange(is_trap_passing_, false) || trap.kind() != TrapKind::host) {
    last_trap_ =
        trap.kind() == TrapKind::stack_exhausted
            ? realm_.error("Maximum call stack size exceeded", objects_.class_named("RangeError"))
            : realm_.error(trap.message(), objects_.class_named("RuntimeError"));
    traces_.trace(last_trap_, innermost_run(trap, enclosing, stack), enclosing);
  }
  return last_trap_;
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
  const Backtrace run = last_escape_->exception.backtrace();
  return traces_.join(last_escape_->script_frames, {&run, 1}, FrameForm::report);
}

}  // namespace backstop::js
