#include "api/c/vectors.h"

#include <algorithm>

#include "api/c/values.h"

namespace backstop::c {
namespace {

// Each of these throws if there is no memory for the copy.
wasm_byte_t clone(wasm_byte_t byte) {
  return byte;
}

wasm_val_t clone(const wasm_val_t& value) {
  return copy_value(value);
}

template <typename Object>
Object* clone_with(Object* (*copy)(const Object*), const Object* object) {
  if (object == nullptr) {
    return nullptr;
  }
  Object* const copied = copy(object);
  if (copied == nullptr) {
    throw std::bad_alloc{};
  }
  return copied;
}

#define BACKSTOP_C_CLONE(NAME)              \
  NAME##_t* clone(const NAME##_t* object) { \
    return clone_with(NAME##_copy, object); \
  }
BACKSTOP_C_POINTER_ELEMENTS(BACKSTOP_C_CLONE)

template <typename Vec>
void new_vector(Vec* out, size_t size, const ElementOf<Vec>* elements) {
  const bool is_made = deliver(out, [&] {
    if (size != 0) {
      required(elements, "array of elements");
    }
    OwnedVector<Vec> vector{size};
    std::copy_n(elements, size, vector.get()->data);
    return vector;
  });
  // The elements were given away, whatever became of the vector.
  if constexpr (!std::is_same_v<Vec, wasm_byte_vec_t>) {
    for (size_t i = 0; !is_made && elements != nullptr && i < size; ++i) {
      ElementOf<Vec> element = elements[i];
      destroy(element);
    }
  }
}

template <typename Vec>
void new_zeroed_vector(Vec* out, size_t size) {
  deliver(out, [&] { return OwnedVector<Vec>{size}; });
}

template <typename Vec>
void copy_vector(Vec* out, const Vec* source) {
  deliver(out, [&] {
    return vector_from<Vec>(elements_of(source), [](const auto& each) { return clone(each); });
  });
}

}  // namespace

Bytes copy_bytes(std::string_view bytes) {
  Bytes copy{bytes.size()};
  std::ranges::copy(bytes, copy.get()->data);
  return copy;
}

Bytes copy_bytes(std::span<const uint8_t> bytes) {
  return copy_bytes(std::string_view{reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

Bytes make_message(std::string_view text) {
  Bytes message{text.size() + 1};
  std::ranges::copy(text, message.get()->data);
  return message;
}

std::string_view text_of(const wasm_byte_vec_t* bytes) {
  const std::span<const char> elements = elements_of(bytes);
  return {elements.data(), elements.size()};
}

#define BACKSTOP_C_VECTOR(NAME)                                                                  \
  void NAME##_vec_new(NAME##_vec_t* out, size_t size, const ElementOf<NAME##_vec_t>* elements) { \
    new_vector(out, size, elements);                                                             \
  }                                                                                              \
  void NAME##_vec_new_empty(NAME##_vec_t* out) {                                                 \
    new_zeroed_vector(out, 0);                                                                   \
  }                                                                                              \
  void NAME##_vec_new_uninitialized(NAME##_vec_t* out, size_t size) {                            \
    new_zeroed_vector(out, size);                                                                \
  }                                                                                              \
  void NAME##_vec_copy(NAME##_vec_t* out, const NAME##_vec_t* source) {                          \
    copy_vector(out, source);                                                                    \
  }                                                                                              \
  void NAME##_vec_delete(NAME##_vec_t* vector) {                                                 \
    OwnedVector<NAME##_vec_t>::take(vector);                                                     \
  }

extern "C" {
BACKSTOP_C_VECTOR(wasm_byte)
BACKSTOP_C_VECTOR(wasm_val)
BACKSTOP_C_POINTER_ELEMENTS(BACKSTOP_C_VECTOR)
}

}  // namespace backstop::c
