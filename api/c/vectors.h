// The vectors of wasm.h, in C++ terms. Their arrays come from calloc, and an element that is all
// zeros owns nothing, so a vector can be deleted however little of it has been filled.
#pragma once

#include <wasm.h>

#include <cstdlib>
#include <new>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "api/c/errors.h"

// The objects of which there are vectors of pointers.
#define BACKSTOP_C_POINTER_ELEMENTS(X) \
  X(wasm_valtype)                      \
  X(wasm_externtype)                   \
  X(wasm_functype)                     \
  X(wasm_globaltype)                   \
  X(wasm_tabletype)                    \
  X(wasm_memorytype)                   \
  X(wasm_importtype)                   \
  X(wasm_exporttype)                   \
  X(wasm_extern)                       \
  X(wasm_frame)

namespace backstop::c {

inline void destroy(wasm_byte_t& /*byte*/) {}
inline void destroy(wasm_val_t& value) {
  wasm_val_delete(&value);
}
#define BACKSTOP_C_DESTROY(NAME)          \
  inline void destroy(NAME##_t* object) { \
    NAME##_delete(object);                \
  }
BACKSTOP_C_POINTER_ELEMENTS(BACKSTOP_C_DESTROY)
#undef BACKSTOP_C_DESTROY

template <typename Vec>
using ElementOf = std::remove_pointer_t<decltype(Vec::data)>;

// A null vector is an empty one. Throws UsageError.
template <typename Vec>
std::span<ElementOf<Vec>> elements_of(const Vec* vector) {
  if (vector == nullptr || vector->size == 0) {
    return {};
  }
  return {&required(vector->data, "data of a vector that is not empty"), vector->size};
}

template <typename Vec>
class OwnedVector {
 public:
  OwnedVector() = default;

  // Full of zeros. Throws std::bad_alloc.
  explicit OwnedVector(size_t size) {
    if (size == 0) {
      return;
    }
    vector_ = {size, static_cast<ElementOf<Vec>*>(std::calloc(size, sizeof(ElementOf<Vec>)))};
    if (vector_.data == nullptr) {
      throw std::bad_alloc{};
    }
  }

  // Leaves the host's vector, which may be null, empty.
  static OwnedVector take(Vec* vector) noexcept {
    OwnedVector owned;
    if (vector != nullptr) {
      owned.vector_ = std::exchange(*vector, {});
    }
    return owned;
  }

  OwnedVector(OwnedVector&& other) noexcept : vector_(other.release()) {}
  OwnedVector& operator=(OwnedVector&& other) noexcept {
    std::swap(vector_, other.vector_);
    return *this;
  }

  ~OwnedVector() {
    for (size_t i = 0; vector_.data != nullptr && i < vector_.size; ++i) {
      destroy(vector_.data[i]);
    }
    std::free(vector_.data);
  }

  Vec* get() { return &vector_; }
  const Vec* get() const { return &vector_; }
  std::span<ElementOf<Vec>> elements() const { return elements_of(&vector_); }
  Vec release() noexcept { return std::exchange(vector_, {}); }

 private:
  Vec vector_{};
};

// A vector of what `convert` makes of each of `sources`.
template <typename Vec, typename Sources, typename Convert>
OwnedVector<Vec> vector_from(const Sources& sources, const Convert& convert) {
  OwnedVector<Vec> vector{sources.size()};
  ElementOf<Vec>* next = vector.get()->data;
  for (const auto& source : sources) {
    *next++ = convert(source);
  }
  return vector;
}

// Gives the host the OwnedVector that `make` returns, or else an empty one.
template <typename Vec, typename Make>
bool deliver(Vec* out, const Make& make) noexcept {
  Vec made{};
  const bool is_made = succeeds([&] {
    required(out, "vector to be filled");
    made = make().release();
  });
  if (out != nullptr) {
    *out = made;
  }
  return is_made;
}

using Bytes = OwnedVector<wasm_byte_vec_t>;

Bytes copy_bytes(std::string_view bytes);
Bytes copy_bytes(std::span<const uint8_t> bytes);

// With a zero at its end.
Bytes make_message(std::string_view text);

// Throws UsageError.
std::string_view text_of(const wasm_byte_vec_t* bytes);

}  // namespace backstop::c
