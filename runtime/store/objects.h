// References, and the objects that they point to. Compiled code reads these layouts.
//
// A reference is one word: zero for null, an i31 shifted left above a set low bit, or the address
// of something that begins with an Object. Converting between `any` and `extern` changes nothing.
// Objects never move.
#pragma once

#include <cstdint>

#include "runtime/module/types.h"

namespace backstop::rt {

enum class Reference : uint64_t {};
inline constexpr Reference null_reference{0};
inline constexpr uint64_t i31_tag = 1;

// A struct's fields follow, at the offsets that its type gives.
struct Object {
  const DefinedType* type;
};

// The elements follow.
struct Array {
  Object header;
  uint64_t length;  // Fits in 32 bits.
};

static_assert(sizeof(Object) == object_header_size && sizeof(Array) == array_header_size);

// The upper half of the word is zero.
constexpr Reference make_i31(uint32_t value) {
  return Reference{(value << 1) | i31_tag};
}
constexpr bool is_i31(Reference reference) {
  return (static_cast<uint64_t>(reference) & i31_tag) != 0;
}
constexpr uint32_t i31_unsigned(Reference reference) {
  return static_cast<uint32_t>(reference) >> 1;
}
constexpr int32_t i31_signed(Reference reference) {
  return static_cast<int32_t>(reference) >> 1;
}

template <typename Target>
Target* pointer_from(Reference reference) {
  return reinterpret_cast<Target*>(static_cast<uintptr_t>(reference));
}
inline Reference reference_to(const void* object) {
  return Reference{reinterpret_cast<uintptr_t>(object)};
}

// `ref.test`. The reference must belong to the hierarchy of `type`.
bool has_type(Reference reference, ValueType type);

}  // namespace backstop::rt
