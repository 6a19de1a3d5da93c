#include "js/engine/shortcut.h"

namespace backstop::js {

JsValue with_shortcut(Realm& realm, const JsValue& general, JSCFunctionData* entry) {
  JSValue data = general.raw();
  JsValue function = realm.own(JS_NewCFunctionData(realm.context(), entry, 0, 0, 1, &data));
  for (const char* const property : {"name", "length"}) {
    function.set(property, general.get(property), JS_PROP_CONFIGURABLE);
  }
  return function;
}

// QuickJS does not publish the numbers of its classes, but they are in the order of the types.
bool is_typed_array(JSContext* context, JSValueConst value, JSTypedArrayEnum type) {
  static const JSClassID first = [context] {
    JSValue length = JS_NewInt32(context, 0);
    const JsValue sample{context, JS_NewTypedArray(context, 1, &length, JSTypedArrayEnum{})};
    return JS_GetClassID(sample.raw());
  }();
  return JS_GetClassID(value) == first + type;
}

std::optional<uint32_t> as_index(JSValueConst value) {
  if (JS_VALUE_GET_TAG(value) == JS_TAG_INT && JS_VALUE_GET_INT(value) >= 0) {
    return JS_VALUE_GET_INT(value);
  }
  if (JS_VALUE_GET_TAG(value) == JS_TAG_FLOAT64) {
    const double number = JS_VALUE_GET_FLOAT64(value);
    if (number >= 0 && number <= UINT32_MAX && static_cast<uint32_t>(number) == number) {
      return static_cast<uint32_t>(number);
    }
  }
  return std::nullopt;
}

std::span<uint8_t> attached_bytes(Realm& realm, JSValueConst array) try {
  return Arguments{realm, {&array, 1}}.bytes(0);
} catch (const Thrown&) {
  JS_FreeValue(realm.context(), JS_GetException(realm.context()));
  return {};
}

}  // namespace backstop::js
