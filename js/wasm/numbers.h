// Numbers between JavaScript and Wasm, as their bits. Most calls pass nothing else.
#pragma once

#include <backstop/binding.h>

#include <bit>
#include <cstdint>
#include <limits>

#include "js/engine/js_value.h"

namespace backstop::js {

/// A call with more goes the general way.
inline constexpr size_t most_number_arguments = 16;

inline bool passes_as_numbers(const FuncType& type) {
  return has_only_numbers(type) && type.params.size() <= most_number_arguments;
}

/// The specification's ToWebAssemblyValue. It may run the script's code.
inline uint64_t number_to_bits(JSContext* context, JSValueConst value, ValueKind kind) {
  if (kind == ValueKind::i32) [[likely]] {
    int32_t integer = JS_VALUE_GET_INT(value);
    if (JS_VALUE_GET_TAG(value) != JS_TAG_INT) {
      check(JS_ToInt32(context, &integer, value));
    }
    return static_cast<uint32_t>(integer);
  }
  if (kind == ValueKind::i64) {
    int64_t integer = 0;
    check(JS_ToBigInt64(context, &integer, value));
    return static_cast<uint64_t>(integer);
  }
  double number = 0;
  check(JS_ToFloat64(context, &number, value));
  return kind == ValueKind::f32 ? std::bit_cast<uint32_t>(static_cast<float>(number))
                                : std::bit_cast<uint64_t>(number);
}

/// Its ToJSValue. With 64-bit pointers QuickJS keeps any of these in the value itself, so the
/// result needs no owner.
inline JSValue number_from_bits(JSContext* context, uint64_t bits, ValueKind kind) {
  static_assert(JS_SHORT_BIG_INT_BITS == std::numeric_limits<uint64_t>::digits);
  switch (kind) {
    case ValueKind::i32:
      return JS_NewInt32(context, static_cast<int32_t>(bits));
    case ValueKind::i64:
      return JS_NewBigInt64(context, static_cast<int64_t>(bits));
    case ValueKind::f32:
      return JS_NewFloat64(context, std::bit_cast<float>(static_cast<uint32_t>(bits)));
    default:
      return JS_NewFloat64(context, std::bit_cast<double>(bits));
  }
}

}  // namespace backstop::js
