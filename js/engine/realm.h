// The JavaScript world of one thread: a QuickJS runtime, and the C++ objects that it holds.
//
// A realm *stops* when the script exits, its store is interrupted or its heap stays overdrawn.
// QuickJS can unwind with an exception that no `catch` sees, but an async function still turns that
// into a rejection. So once a realm is stopping, every native function refuses to run, and the
// script can have no effect.
#pragma once

#include <backstop/store.h>
#include <quickjs.h>

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "js/engine/heap.h"
#include "js/engine/js_value.h"

namespace backstop::js {

/// The C++ part of a JavaScript object. It ends with that object, or else with the realm.
class Native {
 public:
  Native() = default;
  Native(const Native&) = delete;
  Native& operator=(const Native&) = delete;
  virtual ~Native() = default;

 private:
  friend class Realm;
  std::list<std::unique_ptr<Native>>::iterator place_;
};

/// The C++ part of a function.
class NativeFunction : public Native {
 public:
  /// Returns a value that the caller owns, or JS_EXCEPTION. It may also throw.
  virtual JSValue call(std::span<JSValueConst> arguments) = 0;
};

/// How an object that stands for a Native behaves.
enum class Exposure : uint8_t {
  ordinary,
  /// It has no properties and no prototype, and refuses every change.
  opaque,
};

class Realm {
 public:
  /// Node's status for a script that fails, or a worker that is stopped.
  static constexpr int failed_status = 1;
  static constexpr std::string_view marker_line = "    at <wasm> (native)\n";

  /// Runs on the calling thread, and counts against the limits of `store`, which must last until
  /// `close`. Throws ResourceError.
  Realm(Store& store, const StoreLimits& limits);
  Realm(const Realm&) = delete;
  Realm& operator=(const Realm&) = delete;
  ~Realm();

  static Realm& of(JSContext* context) {
    return *static_cast<Realm*>(JS_GetContextOpaque(context));
  }

  [[nodiscard]] JSContext* context() const { return context_; }
  [[nodiscard]] JSRuntime* runtime() const { return runtime_; }
  [[nodiscard]] Store& store() const { return store_; }
  [[nodiscard]] const Heap& heap() const { return heap_; }

  /// Ends every Native. No JavaScript may run afterwards, but values may still be let go.
  void close();

  // Values.

  [[nodiscard]] JsValue own(JSValue value) const { return {context_, value}; }
  [[nodiscard]] JsValue share(JSValueConst value) const { return JsValue::share(context_, value); }
  [[nodiscard]] JsValue boolean(bool value) const;
  [[nodiscard]] JsValue number(double value) const;
  [[nodiscard]] JsValue string(std::string_view utf8) const;
  [[nodiscard]] JsValue array(std::initializer_list<JsValue> elements = {}) const;
  [[nodiscard]] JsValue object() const { return own(JS_NewObject(context_)); }
  /// An ArrayBuffer with a copy.
  [[nodiscard]] JsValue buffer(std::string_view bytes) const;
  /// An Error, or one of the class `constructor` that is made without running it.
  [[nodiscard]] JsValue error(std::string_view message, const JsValue& constructor = {}) const;
  /// From now on, `error` calls this in place of QuickJS's own Error.
  void set_error_class(JsValue constructor) { error_class_ = std::move(constructor); }

  /// Without a `prototype`, the object has none.
  JsValue wrap(std::unique_ptr<Native> native, const JsValue& prototype = {},
               Exposure exposure = Exposure::ordinary);
  JsValue wrap_function(std::unique_ptr<NativeFunction> function);
  /// Null unless `value` stands for a `Kind`.
  template <typename Kind>
  static Kind* unwrap(JSValueConst value) {
    return dynamic_cast<Kind*>(find_native(value));
  }

  // The stack.

  /// The frames that are running, one to a line, as QuickJS lists them.
  [[nodiscard]] std::string backtrace() const;
  /// Like `guarded`, but a backtrace that is made meanwhile has `marker_line` in this place.
  template <typename Action>
  JSValue call_marked(const Action& action);
  /// The address below which JavaScript overflows. It changes with the native stack.
  [[nodiscard]] uintptr_t stack_limit() const { return stack_limit_; }
  void set_stack_limit(uintptr_t limit);
  /// For the first frame on a task's stack, which has `size` bytes for guest frames.
  void begin_stack(uint64_t size);
  [[nodiscard]] uint64_t max_stack() const { return max_stack_; }

  // Stopping.

  void exit(int status);
  /// `inner_frames` are those of Wasm, which the interruption has already left.
  void note_interruption(const std::string& inner_frames = {});
  /// `observer` is called when an interruption is first noted, before JavaScript unwinds.
  void observe_interruption(std::function<void()> observer) { observer_ = std::move(observer); }
  [[nodiscard]] bool is_stopping() const { return exit_status_ || interrupted_at_; }
  [[nodiscard]] bool is_out_of_memory() const { return is_out_of_memory_; }
  /// Makes the exception pending that unwinds a realm which is stopping.
  [[nodiscard]] JSValue unwind() const;
  [[nodiscard]] const std::optional<int>& exit_status() const { return exit_status_; }
  [[nodiscard]] const std::optional<std::string>& interrupted_at() const { return interrupted_at_; }

  /// Makes the C++ exception that is being handled the pending JavaScript one.
  JSValue throw_current() noexcept;

 private:
  static Native* find_native(JSValueConst value);
  static void finalize(JSRuntime* runtime, JSValue object);
  static int poll(JSRuntime* runtime, void* opaque);
  static JSValue enter_marker(JSContext* context, JSValueConst receiver, int count,
                              JSValueConst* arguments);
  void define_classes();
  JsValue adopt(JsValue object, std::unique_ptr<Native> native);

  Store& store_;
  Heap heap_;
  JSRuntime* runtime_;
  JSContext* context_;
  uint64_t max_stack_;
  uintptr_t stack_limit_ = 0;
  bool is_closed_ = false;
  bool is_out_of_memory_ = false;
  std::optional<int> exit_status_;
  std::optional<std::string> interrupted_at_;
  std::function<void()> observer_;
  JsValue plain_error_class_;
  JsValue error_class_;
  JsValue marker_;
  /// What `marker_` is about to call.
  const void* marked_action_ = nullptr;
  JSValue (*run_marked_)(Realm& realm) = nullptr;
  JsValue function_prototype_;
  std::list<std::unique_ptr<Native>> natives_;
};

/// Runs C++ on behalf of QuickJS. `action` returns a JSValue that the caller owns.
template <typename Action>
JSValue guarded(Realm& realm, const Action& action) noexcept {
  try {
    return realm.is_stopping() ? realm.unwind() : action();
  } catch (...) {
    return realm.throw_current();
  }
}

template <typename Action>
JSValue Realm::call_marked(const Action& action) {
  marked_action_ = &action;
  run_marked_ = [](Realm& realm) {
    return guarded(realm, *static_cast<const Action*>(realm.marked_action_));
  };
  return JS_Call(context_, marker_.raw(), JS_UNDEFINED, 0, nullptr);
}

}  // namespace backstop::js
