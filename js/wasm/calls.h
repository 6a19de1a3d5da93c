// Calls from JavaScript into Wasm, and from Wasm into JavaScript.
#pragma once

#include <backstop/backstop.h>

#include <array>
#include <cstddef>
#include <memory_resource>
#include <span>
#include <utility>
#include <vector>

#include "js/wasm/clock_import.h"
#include "js/wasm/failures.h"
#include "js/wasm/objects.h"

namespace backstop::js {

/// The values of one call, which are on the native stack unless they are many.
template <typename Element>
class CallValues {
 public:
  explicit CallValues(size_t count) { elements_.reserve(count); }

  void add(Element element) { elements_.push_back(std::move(element)); }
  [[nodiscard]] std::span<Element> all() { return elements_; }

 private:
  static constexpr size_t usual_count = 10;

  alignas(Element) std::array<std::byte, usual_count * sizeof(Element)> room_;
  std::pmr::monotonic_buffer_resource memory_{room_.data(), room_.size()};
  std::pmr::vector<Element> elements_{&memory_};
};

/// Gives a variable another value for as long as it exists.
template <typename T>
class Override {
 public:
  Override(T& variable, T value)
      : variable_(variable), before_(std::exchange(variable, std::move(value))) {}
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { variable_ = std::move(before_); }

 private:
  T& variable_;
  T before_;
};

class Calls {
 public:
  Calls(Realm& realm, Objects& objects, Failures& failures)
      : realm_(realm), objects_(objects), failures_(failures) {}

  /// Returns a value that the caller owns, or JS_EXCEPTION.
  JSValue call_export(const ExportedFunction& function, std::span<JSValueConst> arguments);

  /// The host function through which the import at `position` calls `callable`.
  Func make_import(const Module& module, size_t position, const JsValue& callable);
  Func make_import(const Module& module, size_t position, const ClockImport& clock);

  /// Makes `failure` of a call into Wasm the pending exception, and returns JS_EXCEPTION.
  JSValue raise(const Failure& failure, FailedOn stack = FailedOn::this_stack) {
    return failures_.raise(failure, innermost_import_, stack);
  }

  /// Calls `action`, during which `stand_in` is called in place of each export, with the function
  /// and an array of its arguments. Only the stand-in itself can run one.
  JsValue rehearse(const JsValue& action, const JsValue& stand_in);

  // The steps of those calls.

  void convert_arguments(const FuncType& type, std::span<JSValueConst> arguments,
                         CallValues<Value>& converted);
  JsValue convert_results(std::span<const Value> results);
  /// Returns a value that the caller owns, or JS_EXCEPTION.
  JSValue call_script(const JsValue& callable, const FuncType& type,
                      std::span<const Value> arguments);
  void convert_returned(const JsValue& returned, const FuncType& type, std::span<Value> results);

  /// An import runs JavaScript only through this. `action` returns JS_UNDEFINED or JS_EXCEPTION,
  /// so that the script's throws take no C++ exception.
  template <typename Action>
  Result<> serve(const Caller& caller, const Action& action) {
    const RunningImport import{StackMark{caller}, innermost_import_};
    // The call of the marker can itself fail, so an import counts as running only beneath it.
    const auto as_innermost = [&] {
      const Override<const RunningImport*> running{innermost_import_, &import};
      return action();
    };
    if (JS_IsException(realm_.call_marked(as_innermost)) != 0 || realm_.is_stopping()) {
      return failures_.take_pending(import);
    }
    return {};
  }

  /// Null unless Wasm has called the JavaScript that is running, or that runs this task.
  [[nodiscard]] const RunningImport* innermost_import() const { return innermost_import_; }

 private:
  void require_convertible(const FuncType& type) const;
  JSValue call_with_numbers(const ExportedFunction& function, std::span<JSValueConst> arguments);
  NumberCallable number_import(const JsValue& callable, const FuncType& type);
  JSValue call_stand_in(const ExportedFunction& function, std::span<JSValueConst> arguments);

  Realm& realm_;
  Objects& objects_;
  Failures& failures_;
  const RunningImport* innermost_import_ = nullptr;
  const JsValue* stand_in_ = nullptr;
};

}  // namespace backstop::js
