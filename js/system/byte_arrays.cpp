// `set` and `slice` for arrays of bytes, where QuickJS is slow at them, and `set` where it is
// wrong.
//
// It copies between two types one element at a time, which Emscripten's files do to all their
// bytes. And it touches every page of a copy of a Wasm memory, though most of those have never been
// used.

#include <backstop/binding.h>

#include <algorithm>
#include <array>
#include <functional>

#include "js/engine/shortcut.h"
#include "js/system/agent.h"

namespace backstop::js {
namespace {

constexpr size_t smallest_sparse_copy = size_t{4} << 20U;

bool is_byte_array(const Realm& realm, JSValueConst value) {
  return is_typed_array(realm.context(), value, JS_TYPED_ARRAY_UINT8) ||
         is_typed_array(realm.context(), value, JS_TYPED_ARRAY_INT8);
}

// `attached_bytes` misses that a resizable buffer has grown. This may run the script's code, and so
// must come before any other bytes are taken.
std::optional<std::span<const uint8_t>> all_bytes(Realm& realm, JSValueConst array) {
  const uint32_t length = realm.share(array).length();
  const std::span<const uint8_t> bytes = attached_bytes(realm, array);
  return length > 0 && bytes.size() == length ? std::optional{bytes} : std::nullopt;
}

bool is_large(Realm& realm, JSValueConst array) {
  return attached_bytes(realm, array).size() >= smallest_sparse_copy;
}

std::optional<JSTypedArrayEnum> type_of_array(const Realm& realm, JSValueConst value) {
  for (int number = JS_TYPED_ARRAY_UINT8C; number <= JS_TYPED_ARRAY_FLOAT64; ++number) {
    if (const auto type = static_cast<JSTypedArrayEnum>(number);
        is_typed_array(realm.context(), value, type)) {
      return type;
    }
  }
  return std::nullopt;
}

JsValue make_array(const Realm& realm, const JsValue& source, JSTypedArrayEnum type) {
  // QuickJS reads an offset and a length whatever the count.
  std::array arguments{source.raw(), JS_UNDEFINED, JS_UNDEFINED};
  return realm.own(JS_NewTypedArray(realm.context(), arguments.size(), arguments.data(), type));
}

bool overlap(std::span<const uint8_t> one, std::span<const uint8_t> other) {
  const std::less<> precedes;
  return precedes(one.data(), other.data() + other.size()) &&
         precedes(other.data(), one.data() + one.size());
}

// Between two types QuickJS overwrites elements of the source that it has yet to read.
std::optional<JsValue> set_overlapping(Realm& realm, JSValueConst receiver, JSValueConst array,
                                       size_t offset) {
  const std::optional<JSTypedArrayEnum> type = type_of_array(realm, receiver);
  if (!type || !type_of_array(realm, array) ||
      !overlap(attached_bytes(realm, receiver), attached_bytes(realm, array))) {
    return std::nullopt;
  }
  const JsValue converted = make_array(realm, realm.share(array), *type);
  const size_t length = converted.length();
  const std::span<const uint8_t> source = attached_bytes(realm, converted.raw());
  const std::span<uint8_t> target = attached_bytes(realm, receiver);
  const size_t start = length == 0 ? 0 : offset * (source.size() / length);
  if (start + source.size() > target.size()) {
    return std::nullopt;
  }
  std::ranges::copy(source, target.subspan(start).begin());
  return JsValue{};
}

std::optional<JsValue> set_bytes(JSValueConst receiver, const Arguments& arguments) {
  Realm& realm = arguments.realm();
  const JSValueConst array = arguments.raw(0);
  const std::optional<uint32_t> offset = arguments.has(1) ? as_index(arguments.raw(1)) : 0;
  const bool has_one_type = JS_GetClassID(receiver) == JS_GetClassID(array);
  if (!offset) {
    return std::nullopt;
  }
  if (!is_byte_array(realm, receiver) || !is_byte_array(realm, array)) {
    return has_one_type ? std::nullopt : set_overlapping(realm, receiver, array, *offset);
  }
  if (has_one_type && !is_large(realm, array)) {
    return std::nullopt;
  }
  const auto source = all_bytes(realm, array);
  const std::span<uint8_t> target = attached_bytes(realm, receiver);
  if (!source || *offset + source->size() > target.size()) {
    return std::nullopt;
  }
  copy_sparsely(*source, target.data() + *offset);
  return JsValue{};
}

// QuickJS would clear the new buffer first, and so touch all of it.
JsValue copy_to_buffer(const Realm& realm, std::span<const uint8_t> source) {
  JSContext* const context = realm.context();
  auto* const copy = static_cast<uint8_t*>(js_malloc(context, source.size()));
  if (copy == nullptr) {
    throw Thrown{};
  }
  copy_sparsely(source, copy);
  const auto release = [](JSRuntime* runtime, void* /*opaque*/, void* bytes) {
    js_free_rt(runtime, bytes);
  };
  const JSValue buffer = JS_NewArrayBuffer(context, copy, source.size(), release, nullptr, 0);
  if (JS_IsException(buffer) != 0) {
    js_free(context, copy);
  }
  return realm.own(buffer);
}

JsValue make_byte_array(const Realm& realm, const JsValue& length_or_buffer) {
  return make_array(realm, length_or_buffer, JS_TYPED_ARRAY_UINT8);
}

bool is_plain_byte_array(const Realm& realm, const JsValue& array) {
  const JsValue plain = make_byte_array(realm, realm.number(0)).get("constructor");
  return JS_SameValue(realm.context(), array.get("constructor").raw(), plain.raw()) != 0;
}

std::optional<JsValue> slice_whole(JSValueConst receiver, const Arguments& arguments) {
  Realm& realm = arguments.realm();
  if (arguments.has(0) || arguments.has(1) || !is_byte_array(realm, receiver) ||
      !is_large(realm, receiver) || !is_plain_byte_array(realm, realm.share(receiver))) {
    return std::nullopt;
  }
  const auto source = all_bytes(realm, receiver);
  return source ? std::optional{make_byte_array(realm, copy_to_buffer(realm, *source))}
                : std::nullopt;
}

}  // namespace

void speed_up_byte_arrays(Realm& realm) {
  const JsValue bytes = make_byte_array(realm, realm.number(0)).get("constructor").get("prototype");
  const JsValue typed_arrays = realm.own(JS_GetPrototype(realm.context(), bytes.raw()));
  constexpr int flags = JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE;
  typed_arrays.set("set", with_shortcut<set_bytes>(realm, typed_arrays.get("set")), flags);
  typed_arrays.set("slice", with_shortcut<slice_whole>(realm, typed_arrays.get("slice")), flags);
}

}  // namespace backstop::js
