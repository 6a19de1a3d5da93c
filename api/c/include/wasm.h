// The standard C API of WebAssembly. Its names, layouts and constants are those of the wasm.h of
// WebAssembly/wasm-c-api, so a host that was written or compiled for that one works with this one.
// <backstop/c_api.h> adds what the standard lacks.
//
// Ownership: a pointer that a function returns is the caller's to delete, and so is whatever it
// writes to `out`, unless it is `const` or comes from a cast (`_as_`). An argument stays the
// caller's, unless it is marked WASM_TAKES. A vector owns its elements.
//
// Errors: a function that fails gives NULL, false, zero, an empty vector or a trap, and leaves the
// reason for `backstop_last_error`. Every `_delete` accepts NULL.
#ifndef WASM_H
#define WASM_H

// Hosts rely on getting all of these.
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C, and the names are given.

#ifndef WASM_API_EXTERN
#define WASM_API_EXTERN
#endif

/// Marks an argument that belongs to the function from then on, even if that fails.
#define WASM_TAKES

#ifdef __cplusplus
extern "C" {
#endif

// ---- The objects ----

typedef struct wasm_config_t wasm_config_t;
typedef struct wasm_engine_t wasm_engine_t;
typedef struct wasm_store_t wasm_store_t;

typedef struct wasm_valtype_t wasm_valtype_t;
typedef struct wasm_externtype_t wasm_externtype_t;
typedef struct wasm_functype_t wasm_functype_t;
typedef struct wasm_globaltype_t wasm_globaltype_t;
typedef struct wasm_tabletype_t wasm_tabletype_t;
typedef struct wasm_memorytype_t wasm_memorytype_t;
typedef struct wasm_importtype_t wasm_importtype_t;
typedef struct wasm_exporttype_t wasm_exporttype_t;

typedef struct wasm_ref_t wasm_ref_t;
typedef struct wasm_extern_t wasm_extern_t;
typedef struct wasm_func_t wasm_func_t;
typedef struct wasm_global_t wasm_global_t;
typedef struct wasm_table_t wasm_table_t;
typedef struct wasm_memory_t wasm_memory_t;
typedef struct wasm_foreign_t wasm_foreign_t;
typedef struct wasm_module_t wasm_module_t;
typedef struct wasm_instance_t wasm_instance_t;
typedef struct wasm_trap_t wasm_trap_t;

typedef struct wasm_frame_t wasm_frame_t;
typedef struct wasm_shared_module_t wasm_shared_module_t;

// ---- Plain data ----

typedef char byte_t;
typedef byte_t wasm_byte_t;
typedef float float32_t;
typedef double float64_t;
typedef uint32_t wasm_table_size_t;
typedef uint32_t wasm_memory_pages_t;

typedef uint8_t wasm_valkind_t;
enum wasm_valkind_enum {
  WASM_I32 = 0,
  WASM_I64 = 1,
  WASM_F32 = 2,
  WASM_F64 = 3,
  WASM_EXTERNREF = 128,
  WASM_FUNCREF = 129
};

typedef uint8_t wasm_externkind_t;
enum wasm_externkind_enum {
  WASM_EXTERN_FUNC = 0,
  WASM_EXTERN_GLOBAL = 1,
  WASM_EXTERN_TABLE = 2,
  WASM_EXTERN_MEMORY = 3
};

typedef uint8_t wasm_mutability_t;
enum wasm_mutability_enum { WASM_CONST = 0, WASM_VAR = 1 };

/// The least and the greatest size of a table, in elements, or of a memory, in pages.
typedef struct wasm_limits_t {
  uint32_t min;
  uint32_t max;
} wasm_limits_t;

/// As a `max`: there is none.
static const uint32_t wasm_limits_max_default = UINT32_MAX;
static const size_t MEMORY_PAGE_SIZE = 65536;

/// A value. The null reference is NULL.
typedef struct wasm_val_t {
  wasm_valkind_t kind;
  union {
    int32_t i32;
    int64_t i64;
    float32_t f32;
    float64_t f64;
    wasm_ref_t* ref;
  } of;
} wasm_val_t;

/// These two copy and delete the reference in a value, if it has one.
WASM_API_EXTERN void wasm_val_copy(wasm_val_t* out, const wasm_val_t* value);
WASM_API_EXTERN void wasm_val_delete(WASM_TAKES wasm_val_t* value);

// ---- Vectors ----

/// Declares the type `VEC_t` and its functions. `_new` takes the elements, but not their array.
/// `_delete` is only for a vector that the library has made.
#define WASM_VECTOR_OF(Element, VEC)                                    \
  typedef struct VEC##_t {                                              \
    size_t size;                                                        \
    Element* data;                                                      \
  } VEC##_t;                                                            \
  WASM_API_EXTERN void VEC##_new(VEC##_t* out, size_t, Element const*); \
  WASM_API_EXTERN void VEC##_new_empty(VEC##_t* out);                   \
  WASM_API_EXTERN void VEC##_new_uninitialized(VEC##_t* out, size_t);   \
  WASM_API_EXTERN void VEC##_copy(VEC##_t* out, const VEC##_t*);        \
  WASM_API_EXTERN void VEC##_delete(WASM_TAKES VEC##_t*)

WASM_VECTOR_OF(wasm_byte_t, wasm_byte_vec);
WASM_VECTOR_OF(wasm_val_t, wasm_val_vec);
WASM_VECTOR_OF(wasm_valtype_t*, wasm_valtype_vec);
WASM_VECTOR_OF(wasm_externtype_t*, wasm_externtype_vec);
WASM_VECTOR_OF(wasm_functype_t*, wasm_functype_vec);
WASM_VECTOR_OF(wasm_globaltype_t*, wasm_globaltype_vec);
WASM_VECTOR_OF(wasm_tabletype_t*, wasm_tabletype_vec);
WASM_VECTOR_OF(wasm_memorytype_t*, wasm_memorytype_vec);
WASM_VECTOR_OF(wasm_importtype_t*, wasm_importtype_vec);
WASM_VECTOR_OF(wasm_exporttype_t*, wasm_exporttype_vec);
WASM_VECTOR_OF(wasm_extern_t*, wasm_extern_vec);
WASM_VECTOR_OF(wasm_frame_t*, wasm_frame_vec);

/// A name has no zero at its end. A message has one, which its size includes.
typedef wasm_byte_vec_t wasm_name_t;
typedef wasm_name_t wasm_message_t;

#define wasm_name wasm_byte_vec
#define wasm_name_copy wasm_byte_vec_copy
#define wasm_name_delete wasm_byte_vec_delete
#define wasm_name_new wasm_byte_vec_new
#define wasm_name_new_empty wasm_byte_vec_new_empty
#define wasm_name_new_uninitialized wasm_byte_vec_new_uninitialized
#define wasm_name_new_new_uninitialized wasm_name_new_uninitialized  // The standard's spelling.

// ---- What several objects have in common ----

/// Declares `NAME_copy` and `NAME_delete`.
#define WASM_COPYABLE(NAME)                               \
  WASM_API_EXTERN NAME##_t* NAME##_copy(const NAME##_t*); \
  WASM_API_EXTERN void NAME##_delete(WASM_TAKES NAME##_t*)

/// Declares `FROM_as_TO` and `FROM_as_TO_const`. They give the same pointer with another type, or
/// NULL if the object is of another kind.
#define WASM_CAST(FROM, TO)                                               \
  WASM_API_EXTERN wasm_##TO##_t* wasm_##FROM##_as_##TO(wasm_##FROM##_t*); \
  WASM_API_EXTERN const wasm_##TO##_t* wasm_##FROM##_as_##TO##_const(const wasm_##FROM##_t*)

#define WASM_KIND_OF(GENERAL, SPECIAL) \
  WASM_CAST(SPECIAL, GENERAL);         \
  WASM_CAST(GENERAL, SPECIAL)

/// Declares the functions of a reference, which is a handle to an object. A copy is another handle,
/// and `_same` tells whether two lead to one object. Host info is a pointer of the host's that goes
/// with the object. Its finalizer runs when another pointer replaces it, or the object is freed.
#define WASM_REFERENCE(NAME)                                          \
  WASM_COPYABLE(NAME);                                                \
  WASM_API_EXTERN bool NAME##_same(const NAME##_t*, const NAME##_t*); \
  WASM_API_EXTERN void* NAME##_get_host_info(const NAME##_t*);        \
  WASM_API_EXTERN void NAME##_set_host_info(NAME##_t*, void* info);   \
  WASM_API_EXTERN void NAME##_set_host_info_with_finalizer(NAME##_t*, void* info, void (*)(void*))

WASM_COPYABLE(wasm_valtype);
WASM_COPYABLE(wasm_externtype);
WASM_COPYABLE(wasm_functype);
WASM_COPYABLE(wasm_globaltype);
WASM_COPYABLE(wasm_tabletype);
WASM_COPYABLE(wasm_memorytype);
WASM_COPYABLE(wasm_importtype);
WASM_COPYABLE(wasm_exporttype);
WASM_COPYABLE(wasm_frame);

WASM_KIND_OF(externtype, functype);
WASM_KIND_OF(externtype, globaltype);
WASM_KIND_OF(externtype, tabletype);
WASM_KIND_OF(externtype, memorytype);

WASM_REFERENCE(wasm_ref);
WASM_REFERENCE(wasm_extern);
WASM_REFERENCE(wasm_func);
WASM_REFERENCE(wasm_global);
WASM_REFERENCE(wasm_table);
WASM_REFERENCE(wasm_memory);
WASM_REFERENCE(wasm_foreign);
WASM_REFERENCE(wasm_module);
WASM_REFERENCE(wasm_instance);
WASM_REFERENCE(wasm_trap);

WASM_KIND_OF(ref, extern);
WASM_KIND_OF(ref, func);
WASM_KIND_OF(ref, global);
WASM_KIND_OF(ref, table);
WASM_KIND_OF(ref, memory);
WASM_KIND_OF(ref, foreign);
WASM_KIND_OF(ref, module);
WASM_KIND_OF(ref, instance);
WASM_KIND_OF(ref, trap);

WASM_KIND_OF(extern, func);
WASM_KIND_OF(extern, global);
WASM_KIND_OF(extern, table);
WASM_KIND_OF(extern, memory);

// ---- Engines and stores ----

/// The options of an engine. <backstop/c_api.h> has the functions that set them.
WASM_API_EXTERN wasm_config_t* wasm_config_new(void);
WASM_API_EXTERN void wasm_config_delete(WASM_TAKES wasm_config_t* config);

/// An engine runs code, for any number of threads. It may be deleted before its stores.
WASM_API_EXTERN wasm_engine_t* wasm_engine_new(void);
WASM_API_EXTERN wasm_engine_t* wasm_engine_new_with_config(WASM_TAKES wasm_config_t* config);
WASM_API_EXTERN void wasm_engine_delete(WASM_TAKES wasm_engine_t* engine);

/// A store owns instances and all that they reach, for one thread at a time. Once it is deleted,
/// using a reference into it is an error, but the reference must still be deleted.
WASM_API_EXTERN wasm_store_t* wasm_store_new(wasm_engine_t* engine);
WASM_API_EXTERN void wasm_store_delete(WASM_TAKES wasm_store_t* store);

// ---- Types ----

WASM_API_EXTERN wasm_valtype_t* wasm_valtype_new(wasm_valkind_t kind);
WASM_API_EXTERN wasm_valkind_t wasm_valtype_kind(const wasm_valtype_t* type);

WASM_API_EXTERN wasm_externkind_t wasm_externtype_kind(const wasm_externtype_t* type);

WASM_API_EXTERN wasm_functype_t* wasm_functype_new(WASM_TAKES wasm_valtype_vec_t* params,
                                                   WASM_TAKES wasm_valtype_vec_t* results);
WASM_API_EXTERN const wasm_valtype_vec_t* wasm_functype_params(const wasm_functype_t* type);
WASM_API_EXTERN const wasm_valtype_vec_t* wasm_functype_results(const wasm_functype_t* type);

WASM_API_EXTERN wasm_globaltype_t* wasm_globaltype_new(WASM_TAKES wasm_valtype_t* content,
                                                       wasm_mutability_t mutability);
WASM_API_EXTERN const wasm_valtype_t* wasm_globaltype_content(const wasm_globaltype_t* type);
WASM_API_EXTERN wasm_mutability_t wasm_globaltype_mutability(const wasm_globaltype_t* type);

WASM_API_EXTERN wasm_tabletype_t* wasm_tabletype_new(WASM_TAKES wasm_valtype_t* element,
                                                     const wasm_limits_t* limits);
WASM_API_EXTERN const wasm_valtype_t* wasm_tabletype_element(const wasm_tabletype_t* type);
WASM_API_EXTERN const wasm_limits_t* wasm_tabletype_limits(const wasm_tabletype_t* type);

WASM_API_EXTERN wasm_memorytype_t* wasm_memorytype_new(const wasm_limits_t* limits);
WASM_API_EXTERN const wasm_limits_t* wasm_memorytype_limits(const wasm_memorytype_t* type);

WASM_API_EXTERN wasm_importtype_t* wasm_importtype_new(WASM_TAKES wasm_name_t* module,
                                                       WASM_TAKES wasm_name_t* name,
                                                       WASM_TAKES wasm_externtype_t* type);
WASM_API_EXTERN const wasm_name_t* wasm_importtype_module(const wasm_importtype_t* import_type);
WASM_API_EXTERN const wasm_name_t* wasm_importtype_name(const wasm_importtype_t* import_type);
WASM_API_EXTERN const wasm_externtype_t* wasm_importtype_type(const wasm_importtype_t* import_type);

WASM_API_EXTERN wasm_exporttype_t* wasm_exporttype_new(WASM_TAKES wasm_name_t* name,
                                                       WASM_TAKES wasm_externtype_t* type);
WASM_API_EXTERN const wasm_name_t* wasm_exporttype_name(const wasm_exporttype_t* export_type);
WASM_API_EXTERN const wasm_externtype_t* wasm_exporttype_type(const wasm_exporttype_t* export_type);

// ---- Modules and instances ----

/// Decodes and validates the binary format. The module serves every store of the same engine.
WASM_API_EXTERN wasm_module_t* wasm_module_new(wasm_store_t* store, const wasm_byte_vec_t* binary);
WASM_API_EXTERN bool wasm_module_validate(wasm_store_t* store, const wasm_byte_vec_t* binary);

WASM_API_EXTERN void wasm_module_imports(const wasm_module_t* module, wasm_importtype_vec_t* out);
WASM_API_EXTERN void wasm_module_exports(const wasm_module_t* module, wasm_exporttype_vec_t* out);

/// The serialized form is the module's binary. It holds no machine code, and need not be trusted.
WASM_API_EXTERN void wasm_module_serialize(const wasm_module_t* module, wasm_byte_vec_t* out);
WASM_API_EXTERN wasm_module_t* wasm_module_deserialize(wasm_store_t* store,
                                                       const wasm_byte_vec_t* serialized);

/// Any number of threads may obtain a module from a shared one.
WASM_API_EXTERN wasm_shared_module_t* wasm_module_share(const wasm_module_t* module);
WASM_API_EXTERN wasm_module_t* wasm_module_obtain(wasm_store_t* store,
                                                  const wasm_shared_module_t* shared);
WASM_API_EXTERN void wasm_shared_module_delete(WASM_TAKES wasm_shared_module_t* shared);

/// Links `imports`, in the module's order, and runs the start function. Unless `trap` is NULL, it
/// receives the reason for a failure of either, or else NULL.
WASM_API_EXTERN wasm_instance_t* wasm_instance_new(wasm_store_t* store, const wasm_module_t* module,
                                                   const wasm_extern_vec_t* imports,
                                                   wasm_trap_t** trap);
/// In the order of `wasm_module_exports`.
WASM_API_EXTERN void wasm_instance_exports(const wasm_instance_t* instance, wasm_extern_vec_t* out);

WASM_API_EXTERN wasm_externkind_t wasm_extern_kind(const wasm_extern_t* external);
WASM_API_EXTERN wasm_externtype_t* wasm_extern_type(const wasm_extern_t* external);

// ---- Functions ----

/// The body of a host function. It fills `results` and returns NULL, or it returns a trap. The
/// library takes the trap, and any references in `results`.
typedef wasm_trap_t* (*wasm_func_callback_t)(const wasm_val_vec_t* args, wasm_val_vec_t* results);
typedef wasm_trap_t* (*wasm_func_callback_with_env_t)(void* env, const wasm_val_vec_t* args,
                                                      wasm_val_vec_t* results);

/// A host function lasts as long as its store. Then `finalizer`, unless NULL, is given `env`.
WASM_API_EXTERN wasm_func_t* wasm_func_new(wasm_store_t* store, const wasm_functype_t* type,
                                           wasm_func_callback_t callback);
WASM_API_EXTERN wasm_func_t* wasm_func_new_with_env(wasm_store_t* store,
                                                    const wasm_functype_t* type,
                                                    wasm_func_callback_with_env_t callback,
                                                    WASM_TAKES void* env, void (*finalizer)(void*));

WASM_API_EXTERN wasm_functype_t* wasm_func_type(const wasm_func_t* func);
WASM_API_EXTERN size_t wasm_func_param_arity(const wasm_func_t* func);
WASM_API_EXTERN size_t wasm_func_result_arity(const wasm_func_t* func);

/// Returns NULL and overwrites the first values of `results`, which are then the caller's. Or it
/// returns a trap, and leaves them as they were. Either vector may be NULL for an empty one.
WASM_API_EXTERN wasm_trap_t* wasm_func_call(const wasm_func_t* func, const wasm_val_vec_t* args,
                                            wasm_val_vec_t* results);

// ---- Globals, tables, memories and the host's objects ----

WASM_API_EXTERN wasm_global_t* wasm_global_new(wasm_store_t* store, const wasm_globaltype_t* type,
                                               const wasm_val_t* value);
WASM_API_EXTERN wasm_globaltype_t* wasm_global_type(const wasm_global_t* global);
WASM_API_EXTERN void wasm_global_get(const wasm_global_t* global, wasm_val_t* out);
WASM_API_EXTERN void wasm_global_set(wasm_global_t* global, const wasm_val_t* value);

WASM_API_EXTERN wasm_table_t* wasm_table_new(wasm_store_t* store, const wasm_tabletype_t* type,
                                             wasm_ref_t* element);
WASM_API_EXTERN wasm_tabletype_t* wasm_table_type(const wasm_table_t* table);
WASM_API_EXTERN wasm_table_size_t wasm_table_size(const wasm_table_t* table);
WASM_API_EXTERN wasm_ref_t* wasm_table_get(const wasm_table_t* table, wasm_table_size_t index);
WASM_API_EXTERN bool wasm_table_set(wasm_table_t* table, wasm_table_size_t index,
                                    wasm_ref_t* element);
WASM_API_EXTERN bool wasm_table_grow(wasm_table_t* table, wasm_table_size_t count,
                                     wasm_ref_t* element);

WASM_API_EXTERN wasm_memory_t* wasm_memory_new(wasm_store_t* store, const wasm_memorytype_t* type);
WASM_API_EXTERN wasm_memorytype_t* wasm_memory_type(const wasm_memory_t* memory);
WASM_API_EXTERN wasm_memory_pages_t wasm_memory_size(const wasm_memory_t* memory);
WASM_API_EXTERN bool wasm_memory_grow(wasm_memory_t* memory, wasm_memory_pages_t pages);
/// The bytes stay the store's. They do not move when the memory grows.
WASM_API_EXTERN byte_t* wasm_memory_data(wasm_memory_t* memory);
WASM_API_EXTERN size_t wasm_memory_data_size(const wasm_memory_t* memory);

/// An object with nothing in it but its host info, to give to a guest as an `externref`.
WASM_API_EXTERN wasm_foreign_t* wasm_foreign_new(wasm_store_t* store);

// ---- Traps ----

/// A `wasm_trap_t` stands for any way in which a call fails: see `backstop_trap_cause`.
WASM_API_EXTERN wasm_trap_t* wasm_trap_new(wasm_store_t* store, const wasm_message_t* message);
WASM_API_EXTERN void wasm_trap_message(const wasm_trap_t* trap, wasm_message_t* out);

/// The guest's innermost frame, or NULL; and all its frames, from that one outwards.
WASM_API_EXTERN wasm_frame_t* wasm_trap_origin(const wasm_trap_t* trap);
WASM_API_EXTERN void wasm_trap_trace(const wasm_trap_t* trap, wasm_frame_vec_t* out);

/// The result stays the frame's. It is NULL if the store was gone when the frame was asked for.
WASM_API_EXTERN wasm_instance_t* wasm_frame_instance(const wasm_frame_t* frame);
WASM_API_EXTERN uint32_t wasm_frame_func_index(const wasm_frame_t* frame);
/// The position of the instruction in its function's body, and in the module's binary.
WASM_API_EXTERN size_t wasm_frame_func_offset(const wasm_frame_t* frame);
WASM_API_EXTERN size_t wasm_frame_module_offset(const wasm_frame_t* frame);

// ---- Short forms ----

// clang-format off
#define WASM_EMPTY_VEC {0, NULL}
#define WASM_ARRAY_VEC(elements) {sizeof(elements) / sizeof((elements)[0]), (elements)}

#define WASM_VALUE_OF(KIND, MEMBER, value) {.kind = KIND, .of = {.MEMBER = (value)}}
// clang-format on
#define WASM_I32_VAL(value) WASM_VALUE_OF(WASM_I32, i32, value)
#define WASM_I64_VAL(value) WASM_VALUE_OF(WASM_I64, i64, value)
#define WASM_F32_VAL(value) WASM_VALUE_OF(WASM_F32, f32, value)
#define WASM_F64_VAL(value) WASM_VALUE_OF(WASM_F64, f64, value)
#define WASM_REF_VAL(value) WASM_VALUE_OF(WASM_EXTERNREF, ref, value)
#define WASM_INIT_VAL WASM_REF_VAL(NULL)

/// These two keep a pointer of the host's in an `i64`.
static inline void wasm_val_init_ptr(wasm_val_t* out, void* pointer) {
  out->of.i64 = (int64_t)(intptr_t)pointer;
  out->kind = WASM_I64;
}
static inline void* wasm_val_ptr(const wasm_val_t* value) {
  return (void*)(intptr_t)value->of.i64;
}

/// These two copy a C string: without its zero, and with it.
static inline void wasm_name_new_from_string(wasm_name_t* out, const char* text) {
  wasm_byte_vec_new(out, strlen(text), text);
}
static inline void wasm_name_new_from_string_nt(wasm_name_t* out, const char* text) {
  wasm_byte_vec_new(out, strlen(text) + sizeof(char), text);
}

static inline bool wasm_valkind_is_ref(wasm_valkind_t kind) {
  return kind >= WASM_EXTERNREF;
}
static inline bool wasm_valkind_is_num(wasm_valkind_t kind) {
  return !wasm_valkind_is_ref(kind);
}
static inline bool wasm_valtype_is_ref(const wasm_valtype_t* type) {
  return wasm_valkind_is_ref(wasm_valtype_kind(type));
}
static inline bool wasm_valtype_is_num(const wasm_valtype_t* type) {
  return !wasm_valtype_is_ref(type);
}

#define WASM_VALTYPE_MAKER(FUNCTION, KIND)       \
  static inline wasm_valtype_t* FUNCTION(void) { \
    return wasm_valtype_new(KIND);               \
  }

WASM_VALTYPE_MAKER(wasm_valtype_new_i32, WASM_I32)
WASM_VALTYPE_MAKER(wasm_valtype_new_i64, WASM_I64)
WASM_VALTYPE_MAKER(wasm_valtype_new_f32, WASM_F32)
WASM_VALTYPE_MAKER(wasm_valtype_new_f64, WASM_F64)
WASM_VALTYPE_MAKER(wasm_valtype_new_externref, WASM_EXTERNREF)
WASM_VALTYPE_MAKER(wasm_valtype_new_funcref, WASM_FUNCREF)

/// Takes `param_count` types, and the `result_count` that follow them.
static inline wasm_functype_t* wasm_functype_from_row(size_t param_count, size_t result_count,
                                                      wasm_valtype_t* const* types) {
  wasm_valtype_vec_t lists[2];
  wasm_valtype_vec_new(&lists[0], param_count, types);
  wasm_valtype_vec_new(&lists[1], result_count, result_count == 0 ? NULL : types + param_count);
  return wasm_functype_new(&lists[0], &lists[1]);
}

/// Defines `wasm_functype_new_PARAMS_RESULTS`, which takes the types of both, in that order.
#define WASM_FUNCTYPE_MAKER(PARAMS, RESULTS, SIGNATURE, ...)                        \
  static inline wasm_functype_t* wasm_functype_new_##PARAMS##_##RESULTS SIGNATURE { \
    wasm_valtype_t* const types[] = {__VA_ARGS__};                                  \
    return wasm_functype_from_row(PARAMS, RESULTS, types);                          \
  }

#define WASM_T wasm_valtype_t*
WASM_FUNCTYPE_MAKER(0, 0, (void), NULL)
WASM_FUNCTYPE_MAKER(0, 1, (WASM_T x), x)
WASM_FUNCTYPE_MAKER(0, 2, (WASM_T x, WASM_T y), x, y)
WASM_FUNCTYPE_MAKER(1, 0, (WASM_T a), a)
WASM_FUNCTYPE_MAKER(1, 1, (WASM_T a, WASM_T x), a, x)
WASM_FUNCTYPE_MAKER(1, 2, (WASM_T a, WASM_T x, WASM_T y), a, x, y)
WASM_FUNCTYPE_MAKER(2, 0, (WASM_T a, WASM_T b), a, b)
WASM_FUNCTYPE_MAKER(2, 1, (WASM_T a, WASM_T b, WASM_T x), a, b, x)
WASM_FUNCTYPE_MAKER(2, 2, (WASM_T a, WASM_T b, WASM_T x, WASM_T y), a, b, x, y)
WASM_FUNCTYPE_MAKER(3, 0, (WASM_T a, WASM_T b, WASM_T c), a, b, c)
WASM_FUNCTYPE_MAKER(3, 1, (WASM_T a, WASM_T b, WASM_T c, WASM_T x), a, b, c, x)
WASM_FUNCTYPE_MAKER(3, 2, (WASM_T a, WASM_T b, WASM_T c, WASM_T x, WASM_T y), a, b, c, x, y)
#undef WASM_T

#ifdef __cplusplus
}  // extern "C"
#endif

// NOLINTEND(modernize-*, readability-identifier-naming)

#endif  // WASM_H
