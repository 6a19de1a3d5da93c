// What Backstop adds to the standard C API: error messages, engine options, limits, the text
// format, linking by name, and exceptions. <backstop/c_hosts.h> adds WASI and Emscripten to that.
//
// The rules of <wasm.h> for ownership and errors hold here too. This header needs nothing but the
// standard's declarations, so it also works with a host's own copy of wasm.h.
#ifndef BACKSTOP_C_API_H
#define BACKSTOP_C_API_H

#include <wasm.h>

// NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C.

#ifdef __cplusplus
extern "C" {
#endif

// ---- Errors ----

/// Why the last function that failed on this thread did so, or an empty string. Like `errno`, it is
/// not cleared by success. The text stays the library's, and lasts until the next failure.
const char* backstop_last_error(void);
void backstop_clear_error(void);

// ---- Kinds that the standard lacks ----

enum backstop_kind_enum {
  /// As a `wasm_valkind_t`. It describes types only, since a `wasm_val_t` has no room for a vector.
  BACKSTOP_V128 = 4,
  /// As a `wasm_valkind_t`: a caught exception, which `wasm_ref_as_trap` opens.
  BACKSTOP_EXNREF = 130,
  /// As a `wasm_valkind_t`: any other reference, such as one to a type that a module defines.
  BACKSTOP_ANYREF = 131,
  /// As a `wasm_externkind_t`.
  BACKSTOP_EXTERN_TAG = 4,
  /// What a function that gives a kind or a cause gives if it fails.
  BACKSTOP_NO_KIND = 255
};

// ---- Engines ----

/// The library's version, as "major.minor.patch".
const char* backstop_version(void);

/// Whether this build and processor can run compiled code.
bool backstop_has_jit(void);

/// What runs a function.
typedef uint8_t backstop_tier_t;
enum backstop_tier_enum {
  /// Interpret at first, and compile hot functions in the background.
  BACKSTOP_TIER_AUTO = 0,
  BACKSTOP_TIER_INTERP = 1,
  /// Compile each function at its first call.
  BACKSTOP_TIER_JIT = 2,
  /// Change tier as often as possible, for tests.
  BACKSTOP_TIER_STRESS = 3
};

bool backstop_config_set_tier(wasm_config_t* config, backstop_tier_t tier);
/// Compiles all of a module's functions, on all cores, when it is first instantiated.
bool backstop_config_set_compile_all(wasm_config_t* config, bool enabled);
/// Keeps compiled code in `directory` for later processes. With a `max_size` of 0, up to 1 GiB.
bool backstop_config_set_cache(wasm_config_t* config, const char* directory, uint64_t max_size);
/// Makes code count its work, for `backstop_store_set_fuel`.
bool backstop_config_set_burns_fuel(wasm_config_t* config, bool enabled);
/// On by default. Turning it off saves a check in each round of a loop, and rules out deadlines.
bool backstop_config_set_interruptible_loops(wasm_config_t* config, bool enabled);

/// How many functions an engine has compiled, and how many it has taken from the code cache.
uint64_t backstop_engine_functions_compiled(const wasm_engine_t* engine);
uint64_t backstop_engine_functions_restored(const wasm_engine_t* engine);

// ---- Limits ----

/// What the guests of one store may use. A zero stands for the default.
typedef struct backstop_store_limits_t {
  /// Bytes in all memories, tables and objects together. By default there is no limit.
  uint64_t max_memory;
  /// Bytes of stack for guest frames, 8 MiB by default. The thread's own stack is a limit too.
  uint64_t max_stack;
  /// How many threads of its own a guest may have at once, 1024 by default.
  uint32_t max_threads;
} backstop_store_limits_t;

wasm_store_t* backstop_store_new(wasm_engine_t* engine, const backstop_store_limits_t* limits);

/// Frees the objects that nothing can reach, and runs their finalizers. This also happens by
/// itself.
bool backstop_store_collect_garbage(wasm_store_t* store);

/// Lets guests do `fuel` more units of work, in place of what they had left. Then they trap, at the
/// same instruction on every run and tier. A unit is a call or a round of a loop.
bool backstop_store_set_fuel(wasm_store_t* store, uint64_t fuel);
uint64_t backstop_store_fuel_left(const wasm_store_t* store);

/// From `nanoseconds` after it is made until it is deleted, a deadline interrupts the store's
/// calls.
typedef struct backstop_deadline_t backstop_deadline_t;
backstop_deadline_t* backstop_deadline_new(wasm_store_t* store, uint64_t nanoseconds);
bool backstop_deadline_has_passed(const backstop_deadline_t* deadline);
void backstop_deadline_delete(backstop_deadline_t* deadline);

/// Stops a store's guest from any thread. It may outlive the store, and then does nothing.
typedef struct backstop_interrupter_t backstop_interrupter_t;
backstop_interrupter_t* backstop_interrupter_new(wasm_store_t* store);
/// Ends the running call, or else the next one, with a trap. `cancel` withdraws that request.
bool backstop_interrupter_interrupt(const backstop_interrupter_t* interrupter);
bool backstop_interrupter_cancel(const backstop_interrupter_t* interrupter);
void backstop_interrupter_delete(backstop_interrupter_t* interrupter);

/// Whether a host function that takes long should give up, with `BACKSTOP_TRAP_INTERRUPTED`.
bool backstop_store_interrupted(const wasm_store_t* store);

// ---- Modules and linking ----

/// Makes a module of `size` characters in the text format.
wasm_module_t* backstop_module_from_text(wasm_store_t* store, const char* text, size_t size);

/// Turns the text format into the binary one, without validating it.
bool backstop_assemble(const char* text, size_t size, wasm_byte_vec_t* out);

/// Finds a module's imports by name, in one store. Instances do not need their linker.
typedef struct backstop_linker_t backstop_linker_t;
backstop_linker_t* backstop_linker_new(wasm_store_t* store);
void backstop_linker_delete(backstop_linker_t* linker);

/// Defines `module`.`name`, in place of any earlier definition.
bool backstop_linker_define(backstop_linker_t* linker, const char* module, const char* name,
                            const wasm_extern_t* definition);
/// Defines each export of `instance` under the module name `module`.
bool backstop_linker_define_instance(backstop_linker_t* linker, const char* module,
                                     const wasm_instance_t* instance);
/// Lets function imports that nothing provides link, and trap when they are called.
bool backstop_linker_trap_unknown_imports(backstop_linker_t* linker);
/// Like `wasm_instance_new`. A failure to link names every import that is missing.
wasm_instance_t* backstop_linker_instantiate(backstop_linker_t* linker, const wasm_module_t* module,
                                             wasm_trap_t** trap);

/// The export called `name`.
wasm_extern_t* backstop_instance_export(const wasm_instance_t* instance, const char* name);

// ---- Host functions and memory ----

/// What a host function can learn about its call. It is valid until that function returns.
typedef struct backstop_caller_t backstop_caller_t;
typedef wasm_trap_t* (*backstop_callback_t)(void* env, const backstop_caller_t* caller,
                                            const wasm_val_vec_t* args, wasm_val_vec_t* results);

/// Like `wasm_func_new_with_env`.
wasm_func_t* backstop_func_new(wasm_store_t* store, const wasm_functype_t* type,
                               backstop_callback_t callback, void* env, void (*finalizer)(void*));

/// The calling instance, and its first memory, exported or not. NULL if there is none.
wasm_instance_t* backstop_caller_instance(const backstop_caller_t* caller);
wasm_memory_t* backstop_caller_memory(const backstop_caller_t* caller);

/// The `size` bytes at a guest's `address`, or NULL if they are out of bounds. They stay the
/// store's.
byte_t* backstop_memory_range(const wasm_memory_t* memory, uint64_t address, uint64_t size);

/// The type of a memory that may have 64-bit addresses, or be shared between threads.
wasm_memorytype_t* backstop_memorytype_new(const wasm_limits_t* limits, bool is_64, bool is_shared);
bool backstop_memorytype_is_64(const wasm_memorytype_t* type);
bool backstop_memorytype_is_shared(const wasm_memorytype_t* type);

// ---- How a call fails ----

/// What a `wasm_trap_t` stands for. A guest can catch an exception, and none of the others.
typedef uint8_t backstop_cause_t;
enum backstop_cause_enum {
  BACKSTOP_CAUSE_TRAP = 0,
  BACKSTOP_CAUSE_EXCEPTION = 1,
  BACKSTOP_CAUSE_EXIT = 2,
  /// Misuse of the API, a failure to link, or a resource that was refused.
  BACKSTOP_CAUSE_ERROR = 3
};
backstop_cause_t backstop_trap_cause(const wasm_trap_t* trap);

/// Why execution trapped. These are the `TrapKind`s of <backstop/error.h>.
typedef uint8_t backstop_trap_kind_t;
enum backstop_trap_kind_enum {
  BACKSTOP_TRAP_UNREACHABLE = 0,
  BACKSTOP_TRAP_MEMORY_OUT_OF_BOUNDS = 1,
  BACKSTOP_TRAP_TABLE_OUT_OF_BOUNDS = 2,
  BACKSTOP_TRAP_ARRAY_OUT_OF_BOUNDS = 3,
  BACKSTOP_TRAP_UNDEFINED_ELEMENT = 4,
  BACKSTOP_TRAP_UNINITIALIZED_ELEMENT = 5,
  BACKSTOP_TRAP_INDIRECT_CALL_TYPE_MISMATCH = 6,
  BACKSTOP_TRAP_INTEGER_DIVIDE_BY_ZERO = 7,
  BACKSTOP_TRAP_INTEGER_OVERFLOW = 8,
  BACKSTOP_TRAP_INVALID_CONVERSION_TO_INTEGER = 9,
  BACKSTOP_TRAP_NULL_REFERENCE = 10,
  BACKSTOP_TRAP_CAST_FAILURE = 11,
  BACKSTOP_TRAP_STACK_EXHAUSTED = 12,
  BACKSTOP_TRAP_OUT_OF_MEMORY = 13,
  BACKSTOP_TRAP_INTERRUPTED = 14,
  /// One from `wasm_trap_new`.
  BACKSTOP_TRAP_HOST = 15,
  BACKSTOP_TRAP_UNALIGNED_ATOMIC = 16,
  BACKSTOP_TRAP_WAIT_ON_UNSHARED_MEMORY = 17,
  BACKSTOP_TRAP_OUT_OF_FUEL = 18
};

/// `BACKSTOP_NO_KIND` unless its cause is `BACKSTOP_CAUSE_TRAP`.
backstop_trap_kind_t backstop_trap_kind(const wasm_trap_t* trap);
/// If it is an exit, writes the status to `out` and returns true.
bool backstop_trap_exit_status(const wasm_trap_t* trap, int* out);

/// For a host function to return. Like `backstop_exception_new`, these never give NULL, which would
/// mean success: if they fail, they give a trap that says why.
wasm_trap_t* backstop_trap_new(wasm_store_t* store, backstop_trap_kind_t kind);
wasm_trap_t* backstop_exit_new(wasm_store_t* store, int status);

/// The name of a frame's function as the module spells it, or an empty string. It stays the
/// frame's.
const char* backstop_frame_func_name(const wasm_frame_t* frame);

// ---- Tags and exceptions ----

/// The type of a tag, which is that of its exceptions' payload. It takes `params`.
wasm_externtype_t* backstop_tagtype_new(wasm_valtype_vec_t* params);
const wasm_valtype_vec_t* backstop_tagtype_params(const wasm_externtype_t* type);

/// A new tag, unlike any other. A tag is an extern of the kind `BACKSTOP_EXTERN_TAG`.
wasm_extern_t* backstop_tag_new(wasm_store_t* store, const wasm_externtype_t* type);

/// A new exception. A host function throws it into the guest by returning it, as it can one that a
/// call has given it.
wasm_trap_t* backstop_exception_new(const wasm_extern_t* tag, const wasm_val_vec_t* payload);

/// Whether `trap` is an exception with the tag `tag`. The trap may be NULL.
bool backstop_exception_matches(const wasm_trap_t* trap, const wasm_extern_t* tag);
wasm_extern_t* backstop_exception_tag(const wasm_trap_t* trap);
bool backstop_exception_payload(const wasm_trap_t* trap, wasm_val_vec_t* out);

#ifdef __cplusplus
}  // extern "C"
#endif

// NOLINTEND(modernize-*, readability-identifier-naming)

#endif  // BACKSTOP_C_API_H
