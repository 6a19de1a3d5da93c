#include "js/engine/js_value.h"

#include <vector>

namespace backstop::js {

void throw_type_error(JSContext* context, const std::string& message) {
  JS_ThrowTypeError(context, "%s", message.c_str());
  throw Thrown{};
}

void throw_range_error(JSContext* context, const std::string& message) {
  JS_ThrowRangeError(context, "%s", message.c_str());
  throw Thrown{};
}

JsValue JsValue::get(const char* name) const {
  return is_object() ? JsValue{context_, JS_GetPropertyStr(context_, value_, name)} : JsValue{};
}

JsValue JsValue::own_value(const char* name) const {
  if (!is_object()) {
    return {};
  }
  const JSAtom atom = JS_NewAtom(context_, name);
  JSPropertyDescriptor found{};
  const int has_it = JS_GetOwnProperty(context_, &found, value_, atom);
  JS_FreeAtom(context_, atom);
  if (check(has_it) == 0) {
    return {};
  }
  JS_FreeValue(context_, found.getter);
  JS_FreeValue(context_, found.setter);
  return {context_, found.value};
}

JsValue JsValue::at(uint32_t index) const {
  return is_object() ? JsValue{context_, JS_GetPropertyUint32(context_, value_, index)} : JsValue{};
}

uint32_t JsValue::length() const {
  uint32_t length = 0;
  if (is_object()) {
    check(JS_ToUint32(context_, &length, get("length").raw()));
  }
  return length;
}

void JsValue::set(const char* name, JsValue value, int flags) const {
  check(JS_DefinePropertyValueStr(context_, value_, name, value.release(), flags));
}

void JsValue::set(uint32_t index, JsValue value) const {
  check(JS_DefinePropertyValueUint32(context_, value_, index, value.release(), JS_PROP_C_W_E));
}

JsValue JsValue::call(std::initializer_list<JsValue> arguments) const {
  std::vector<JSValue> values;
  for (const JsValue& argument : arguments) {
    values.push_back(argument.raw());
  }
  return {context_,
          JS_Call(context_, value_, JS_UNDEFINED, static_cast<int>(values.size()), values.data())};
}

std::string JsValue::text() const {
  return is_undefined() ? "undefined" : std::string{Utf8View{context_, value_}.text()};
}

Utf8View::Utf8View(JSContext* context, JSValueConst value, Pairs pairs) : context_(context) {
  size_t size = 0;
  const char* const characters =
      JS_ToCStringLen2(context, &size, value, static_cast<int>(pairs == Pairs::apart));
  if (characters == nullptr) {
    throw Thrown{};
  }
  text_ = {characters, size};
}

}  // namespace backstop::js
