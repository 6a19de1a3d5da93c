#include "js/engine/methods.h"

#include <algorithm>

namespace backstop::js {

void Arguments::require(bool condition, const char* expected) const {
  if (!condition) {
    throw_type_error(realm_.context(), std::string{"expected "} + expected);
  }
}

bool Arguments::flag(size_t index) const {
  return JS_ToBool(realm_.context(), raw(index)) > 0;
}

double Arguments::number(size_t index) const {
  require(JS_IsNumber(raw(index)) != 0, "a number");
  double number = 0;
  check(JS_ToFloat64(realm_.context(), &number, raw(index)));
  return number;
}

int64_t Arguments::integer(size_t index) const {
  JSContext* const context = realm_.context();
  require(JS_IsNumber(raw(index)) != 0 || JS_IsBigInt(context, raw(index)) != 0, "a number");
  int64_t integer = 0;
  check(JS_ToInt64Ext(context, &integer, raw(index)));
  return integer;
}

JSValueConst Arguments::string(size_t index) const {
  require(JS_IsString(raw(index)) != 0, "a string");
  return raw(index);
}

std::string Arguments::text(size_t index) const {
  return std::string{Utf8View{realm_.context(), string(index)}.text()};
}

std::span<uint8_t> Arguments::bytes(size_t index) const {
  size_t offset = 0;
  size_t length = 0;
  const JsValue buffer =
      realm_.own(JS_GetTypedArrayBuffer(realm_.context(), raw(index), &offset, &length, nullptr));
  size_t size = 0;
  uint8_t* const data = JS_GetArrayBuffer(realm_.context(), &size, buffer.raw());
  if (data == nullptr) {
    throw Thrown{};
  }
  // An array that follows a resizable buffer reports the length that it had at first.
  offset = std::min(offset, size);
  return {data + offset, std::min(length, size - offset)};
}

JsValue Arguments::function(size_t index) const {
  require(JS_IsFunction(realm_.context(), raw(index)) != 0, "a function");
  return value(index);
}

}  // namespace backstop::js
