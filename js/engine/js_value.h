// A JavaScript value with an owner, and how errors travel between C++ and QuickJS.
//
// QuickJS keeps one pending exception. C++ code that finds or makes one throws Thrown, and whatever
// QuickJS calls catches that (`guarded` in realm.h): no C++ exception crosses a frame of QuickJS.
#pragma once

#include <quickjs.h>

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace backstop::js {

/// A JavaScript exception is pending.
struct Thrown {};

[[noreturn]] void throw_type_error(JSContext* context, const std::string& message);
[[noreturn]] void throw_range_error(JSContext* context, const std::string& message);

/// For a function of QuickJS that fails with a negative number.
inline int check(int status) {
  if (status < 0) {
    throw Thrown{};
  }
  return status;
}

/// What can fail throws Thrown. Only the accessors say so if they run none of the script's code.
class JsValue {
 public:
  /// `undefined`, which needs no context.
  JsValue() = default;
  /// Takes over a result of QuickJS.
  JsValue(JSContext* context, JSValue owned) : context_(context), value_(owned) {
    if (JS_IsException(owned) != 0) [[unlikely]] {
      throw Thrown{};
    }
  }
  static JsValue share(JSContext* context, JSValueConst value) {
    return {context, JS_DupValue(context, value)};
  }

  JsValue(const JsValue& other)
      : context_(other.context_), value_(JS_DupValue(context_, other.value_)) {}
  JsValue(JsValue&& other) noexcept : context_(other.context_), value_(other.release()) {}
  JsValue& operator=(JsValue other) noexcept {
    std::swap(context_, other.context_);
    std::swap(value_, other.value_);
    return *this;
  }
  ~JsValue() { JS_FreeValue(context_, value_); }

  [[nodiscard]] JSValueConst raw() const { return value_; }
  [[nodiscard]] JSValue release() noexcept { return std::exchange(value_, JS_UNDEFINED); }

  [[nodiscard]] bool is_undefined() const { return JS_IsUndefined(value_) != 0; }
  [[nodiscard]] bool is_string() const { return JS_IsString(value_) != 0; }
  [[nodiscard]] bool is_object() const { return JS_IsObject(value_) != 0; }

  [[nodiscard]] JsValue get(const char* name) const;
  /// Undefined unless it is an own property with a value. Only a proxy runs code for this.
  [[nodiscard]] JsValue own_value(const char* name) const;
  [[nodiscard]] JsValue at(uint32_t index) const;
  [[nodiscard]] uint32_t length() const;
  /// These define a property, so no setter runs.
  void set(const char* name, JsValue value, int flags = JS_PROP_C_W_E) const;
  void set(uint32_t index, JsValue value) const;

  // NOLINTNEXTLINE(modernize-use-nodiscard): a call may be made for its effects.
  JsValue call(std::initializer_list<JsValue> arguments = {}) const;

  /// As `String(value)` gives it, in UTF-8.
  [[nodiscard]] std::string text() const;

 private:
  JSContext* context_ = nullptr;
  JSValue value_ = JS_UNDEFINED;
};

/// The characters of a string without a copy where it is ASCII. A zero follows them. Half of a
/// surrogate pair takes three bytes, as if it were a character.
class Utf8View {
 public:
  enum class Pairs : bool { joined, apart };

  Utf8View(JSContext* context, JSValueConst value, Pairs pairs = Pairs::joined);
  Utf8View(const Utf8View&) = delete;
  Utf8View& operator=(const Utf8View&) = delete;
  ~Utf8View() { JS_FreeCString(context_, text_.data()); }

  [[nodiscard]] std::string_view text() const { return text_; }

 private:
  JSContext* context_;
  std::string_view text_;
};

inline std::string_view as_text(std::span<const uint8_t> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace backstop::js
