// Converts values and references between wasm.h and the C++ API. All of it may throw.
//
// wasm.h lets any reference be an `externref`. A function, an instance or the like is then wrapped
// in a host value, and unwrapped when it comes back. So a conversion needs the type at the other
// end, but only for references: where there is none, `types` may be empty.
#pragma once

#include <span>
#include <vector>

#include "api/c/reference.h"
#include "api/c/vectors.h"

namespace backstop::c {

using ValueList = OwnedVector<wasm_val_vec_t>;

Ref import_ref(const SharedStore& store, const wasm_ref_t* reference, ValueType type);
Value import_value(const SharedStore& store, const wasm_val_t& value, ValueType type);
std::vector<Value> import_values(const SharedStore& store, std::span<const wasm_val_t> values,
                                 std::span<const ValueType> types);

// The results are the caller's to delete.
wasm_ref_t* export_ref(const SharedStore& store, const Ref& ref);
wasm_val_t export_value(const SharedStore& store, const Value& value, ValueType type);
ValueList export_values(const SharedStore& store, std::span<const Value> values,
                        std::span<const ValueType> types);

wasm_val_t copy_value(const wasm_val_t& value);

// Null for a number, too.
inline wasm_ref_t* reference_in(const wasm_val_t& value) {
  const bool is_reference = value.kind >= WASM_EXTERNREF && value.kind <= BACKSTOP_ANYREF;
  return is_reference ? value.of.ref : nullptr;
}

}  // namespace backstop::c
