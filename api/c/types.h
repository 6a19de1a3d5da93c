// The types of wasm.h. Each keeps the C++ type that it stands for, so that what wasm.h cannot say,
// such as `(ref func)` or 64-bit addresses, survives the way from a module's import to a new
// entity.
#pragma once

#include <backstop/types.h>

#include <memory>

#include "api/c/vectors.h"

struct wasm_valtype_t {
  backstop::ValueType type;
};

// Also what a pointer to a function's, global's, table's or memory's type points at (casts.h).
struct wasm_externtype_t {
  explicit wasm_externtype_t(backstop::ExternType source);

  backstop::ExternType type;
  // The parts of `type` that the host can borrow.
  backstop::c::OwnedVector<wasm_valtype_vec_t> params;
  backstop::c::OwnedVector<wasm_valtype_vec_t> results;
  wasm_valtype_t content{};
  wasm_limits_t limits{};
};

namespace backstop::c {

wasm_valkind_t kind_of(ValueType type);

// From the index of an ExternType or of an Extern, which are in the same order.
wasm_externkind_t extern_kind_at(size_t index);

// These two throw UsageError if `handle` is null or of another kind.
const wasm_externtype_t& any_type_at(const void* handle);
template <typename Type>
const Type& type_at(const void* handle);

template <typename Handle>
Handle* publish_type(ExternType type) {
  return reinterpret_cast<Handle*>(new wasm_externtype_t{std::move(type)});
}

// UINT32_MAX for anything greater.
uint32_t saturate(uint64_t size);

}  // namespace backstop::c
