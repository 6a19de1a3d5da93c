// A function that does its usual case in C++, and leaves every other to a general function.
//
// A wrapper in JavaScript would cost more than many of those cases do.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "js/engine/methods.h"

namespace backstop::js {

/// Gives nothing, and does nothing, unless it is the usual case.
using Shortcut = std::optional<JsValue> (*)(JSValueConst receiver, const Arguments& arguments);

/// It has the name and the length of `general`.
JsValue with_shortcut(Realm& realm, const JsValue& general, JSCFunctionData* entry);

template <Shortcut Usual>
JsValue with_shortcut(Realm& realm, const JsValue& general) {
  const auto entry = [](JSContext* context, JSValueConst receiver, int count, JSValueConst* values,
                        int /*magic*/, JSValue* general) {
    Realm& realm = Realm::of(context);
    return guarded(realm, [&] {
      std::optional<JsValue> result =
          Usual(receiver, {realm, {values, static_cast<size_t>(count)}});
      return result ? result->release() : JS_Call(context, *general, receiver, count, values);
    });
  };
  return with_shortcut(realm, general, entry);
}

// These run none of the script's code.

bool is_typed_array(JSContext* context, JSValueConst value, JSTypedArrayEnum type);
std::optional<uint32_t> as_index(JSValueConst value);
/// Of a typed array, as `Arguments::bytes` gives them. None if its buffer is detached.
std::span<uint8_t> attached_bytes(Realm& realm, JSValueConst array);

}  // namespace backstop::js
