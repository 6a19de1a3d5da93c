// What a throw, a trap and a stop become when they cross between JavaScript and Wasm.
//
//   JavaScript throws          In Wasm it is                      Back in JavaScript it is
//   a WebAssembly.Exception    that exception                     the same object
//   the error of a trap        a trap, which no handler sees      the same object
//   anything else              an exception with JSTag            the same value
//   (the realm stops)          a trap                             uncatchable
#pragma once

#include <backstop/backstop.h>

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "js/wasm/objects.h"
#include "js/wasm/traces.h"

namespace backstop::js {

class Failures {
 public:
  Failures(Realm& realm, Objects& objects, Traces& traces)
      : realm_(realm), objects_(objects), traces_(traces), script_tag_(realm.store()) {}

  /// The specification's JSTag.
  [[nodiscard]] const AnyTag& script_tag() const { return script_tag_; }

  /// A tag with no payload, whose exceptions reach the script as `value`.
  AnyTag make_tag_for(JsValue value);

  /// Takes the pending JavaScript exception, with which `import` ends.
  Failure take_pending(const RunningImport& import);
  /// Makes `failure` the pending JavaScript exception, and returns JS_EXCEPTION. `enclosing` is the
  /// import in which the failed call was made, if any.
  JSValue raise(const Failure& failure, const RunningImport* enclosing, FailedOn stack);

  /// An instance whose C++ exceptions can then be explained.
  void add_instance(const Instance& instance) { instances_.push_back(instance); }
  /// The C++ type and `what()` of a Wasm exception, or of the object at `address` in a guest.
  [[nodiscard]] std::optional<std::string> explain(const Exception& exception) const;
  [[nodiscard]] std::optional<std::string> explain(uint64_t address) const;
  /// For a value that has no `stack`: its frames, if it is the last that has left all Wasm code.
  [[nodiscard]] std::string backtrace_of(JSValueConst thrown) const;

 private:
  struct Escape {
    JsValue thrown;
    Exception exception;
    std::string script_frames;
  };

  JsValue thrown_value_of(const Exception& exception);
  JsValue value_of(const Exception& exception, bool is_outermost);
  JsValue value_of(const Trap& trap, const RunningImport* enclosing, FailedOn stack);

  Realm& realm_;
  Objects& objects_;
  Traces& traces_;
  Tag<ExternRef> script_tag_;
  std::unordered_map<Identity, JsValue> values_of_tags_;
  JsValue last_trap_;
  /// Whether the trap that is under way stands for `last_trap_`.
  bool is_trap_passing_ = false;
  std::optional<Escape> last_escape_;
  std::vector<Instance> instances_;
};

}  // namespace backstop::js
