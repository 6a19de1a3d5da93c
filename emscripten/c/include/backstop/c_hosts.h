// WASI and the Emscripten host for the C API, as <backstop/wasi.h> and <backstop/emscripten.h> have
// them for C++. The rules of <wasm.h> for ownership and errors hold here too.
//
// A guest sees only what its options name: by default it has no arguments, no environment and no
// files, its input is empty and its output is discarded.
#ifndef BACKSTOP_C_HOSTS_H
#define BACKSTOP_C_HOSTS_H

#include <backstop/c_api.h>

// NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C.

#ifdef __cplusplus
extern "C" {
#endif

// ---- What a guest is granted ----

/// Its functions copy their strings. It can serve several guests, and be deleted before them.
typedef struct backstop_wasi_options_t backstop_wasi_options_t;
backstop_wasi_options_t* backstop_wasi_options_new(void);
void backstop_wasi_options_delete(backstop_wasi_options_t* options);

/// The first argument is the program's name.
bool backstop_wasi_add_argument(backstop_wasi_options_t* options, const char* argument);
bool backstop_wasi_add_variable(backstop_wasi_options_t* options, const char* name,
                                const char* value);
/// Grants a directory and all beneath it. With no `guest_path`, the guest sees it as `host_path`.
bool backstop_wasi_add_directory(backstop_wasi_options_t* options, const char* host_path,
                                 const char* guest_path, bool read_only);
/// Where the guest starts, as it names that directory. By default, in the first grant.
bool backstop_wasi_set_working_directory(backstop_wasi_options_t* options, const char* guest_path);
/// How many descriptors the guest may have open at once, 1024 by default.
bool backstop_wasi_set_max_descriptors(backstop_wasi_options_t* options, uint32_t count);
/// Trusts the guest with what Node would give it: the environment, the working directory and files.
bool backstop_wasi_allow_all(backstop_wasi_options_t* options);

/// A guest's standard streams, by their descriptors.
enum backstop_stream_enum { BACKSTOP_STDIN = 0, BACKSTOP_STDOUT = 1, BACKSTOP_STDERR = 2 };

/// Receives what a guest writes, in order and in pieces of any size. Any of the guest's threads may
/// call it, one at a time, and it must not use the store.
typedef void (*backstop_output_t)(void* env, const char* bytes, size_t size);

/// Connects all three streams to those of the host process.
bool backstop_wasi_inherit_streams(backstop_wasi_options_t* options);
/// Connects one to a descriptor, which stays the host's and must outlive the guest.
bool backstop_wasi_set_descriptor(backstop_wasi_options_t* options, int stream, int descriptor);
/// Gives the guest `size` bytes to read.
bool backstop_wasi_set_input(backstop_wasi_options_t* options, const char* bytes, size_t size);
/// Sends its output or its errors to `callback`. `env` must outlive the store.
bool backstop_wasi_set_output(backstop_wasi_options_t* options, int stream,
                              backstop_output_t callback, void* env);

// ---- WASI ----

/// Provides WASI preview 1 and wasi-threads. `options` may be NULL.
bool backstop_linker_add_wasi(backstop_linker_t* linker, const backstop_wasi_options_t* options);

/// Calls a command's `_start`. Returns NULL and writes its exit status to `status`, or a trap.
wasm_trap_t* backstop_run_command(const wasm_instance_t* command, int* status);
/// Calls `_initialize` if it is exported. A reactor needs this once, before any other call.
wasm_trap_t* backstop_initialize_reactor(const wasm_instance_t* reactor);

// ---- C and C++ guests ----

/// Reads a module in either format, or the one that belongs to a script that emcc wrote.
wasm_module_t* backstop_load_program(wasm_store_t* store, const char* path);

/// One guest's process: what the script that emcc writes would be to it.
typedef struct backstop_emscripten_t backstop_emscripten_t;

/// Prepares `linker` to instantiate `module`: adds WASI and whatever else its toolchain expects of
/// a host. Use it for any C or C++ guest. `options` may be NULL.
backstop_emscripten_t* backstop_linker_add_emscripten(backstop_linker_t* linker,
                                                      const wasm_module_t* module,
                                                      const backstop_wasi_options_t* options);
void backstop_emscripten_delete(backstop_emscripten_t* host);

/// Runs a program from its constructors to its exit, like `backstop_run_command`.
wasm_trap_t* backstop_emscripten_run(const backstop_emscripten_t* host,
                                     const wasm_instance_t* instance, int* status);
/// Runs the constructors of a library. Call it once, before any export.
wasm_trap_t* backstop_emscripten_initialize(const backstop_emscripten_t* host,
                                            const wasm_instance_t* instance);
/// Runs the callbacks of a library's timers and threads until none is left.
wasm_trap_t* backstop_emscripten_run_events(const backstop_emscripten_t* host,
                                            const wasm_instance_t* instance);

/// Reads the C++ exception that `instance` threw: the name of its type, and its `what()`, which is
/// an empty vector unless it is a `std::exception`. Both texts are the guest's, and so untrusted.
bool backstop_cpp_exception(const wasm_instance_t* instance, const wasm_trap_t* trap,
                            wasm_message_t* type_name, wasm_message_t* what);
/// Ends it as `catch (...) {}` in the guest would, after which it must not be thrown again.
bool backstop_release_cpp_exception(const wasm_instance_t* instance, const wasm_trap_t* trap);

/// A report for people on why a call into `instance` failed: the cause, the backtrace and any
/// advice, in lines that are safe on a terminal. The instance may be NULL.
bool backstop_describe(const wasm_instance_t* instance, const wasm_trap_t* trap,
                       wasm_message_t* out);

#ifdef __cplusplus
}  // extern "C"
#endif

// NOLINTEND(modernize-*, readability-identifier-naming)

#endif  // BACKSTOP_C_HOSTS_H
