// The casts between a general object of wasm.h and its kinds, such as an extern and a function.
//
// The C types of the kinds are never defined: a pointer to one is the address of the general
// object. So a cast only checks the kind, and so does every function that is given such a pointer.
#pragma once

// `IS_KIND` is given a pointer that is not null.
#define BACKSTOP_C_CAST(FROM, TO, IS_KIND)                                                 \
  wasm_##TO##_t* wasm_##FROM##_as_##TO(wasm_##FROM##_t* object) {                          \
    return object != nullptr && IS_KIND(object) ? reinterpret_cast<wasm_##TO##_t*>(object) \
                                                : nullptr;                                 \
  }                                                                                        \
  const wasm_##TO##_t* wasm_##FROM##_as_##TO##_const(const wasm_##FROM##_t* object) {      \
    return wasm_##FROM##_as_##TO(const_cast<wasm_##FROM##_t*>(object));                    \
  }

#define BACKSTOP_C_KIND_OF(GENERAL, SPECIAL, IS_KIND) \
  BACKSTOP_C_CAST(GENERAL, SPECIAL, IS_KIND)          \
  BACKSTOP_C_CAST(SPECIAL, GENERAL, IS_KIND)
