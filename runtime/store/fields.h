// Where the fields of a struct and the elements of an array lie. Each is the low bytes of its
// value's slots.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "runtime/store/objects.h"

namespace backstop::rt {

static_assert(std::endian::native == std::endian::little);

inline std::byte* field_address(const Object& object, const FieldType& field) {
  return reinterpret_cast<std::byte*>(reinterpret_cast<uintptr_t>(&object) + field.offset);
}

inline const FieldType& element_type(const Array& array) {
  return array.header.type->fields.front();
}

inline std::byte* element_address(const Array& array, uint64_t index) {
  const FieldType& element = element_type(array);
  return field_address(array.header, element) + index * element.size;
}

}  // namespace backstop::rt
