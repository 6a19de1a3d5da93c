#include "emscripten/imports.h"

#include <algorithm>
#include <array>

#include "emscripten/control/private_imports.h"
#include "emscripten/control/substitutes.h"
#include "emscripten/program/abi.h"
#include "emscripten/system/system.h"
#include "wasi/guest/error_numbers.h"

namespace backstop::emscripten {
namespace {

struct Feature {
  std::string_view imports;
  std::string_view advice;
};

// The first that matches an import explains it.
constexpr auto features = std::to_array<Feature>({
    {"emscripten_asm_const_* emscripten_run_script* emscripten_async_run_script",
     "The program runs JavaScript of its own (EM_ASM or emscripten_run_script). No flag avoids "
     "that: remove those calls, or pass --trap-unknown-imports if they are never reached."},
    {"_embind_* _emval_*",
     "The program uses embind, which needs JavaScript. Build it without -lembind (--bind), and "
     "export plain functions with -sEXPORTED_FUNCTIONS."},
    {"__pthread_create_js _emscripten_thread_* _emscripten_init_main_thread_js "
     "_emscripten_create_wasm_worker",
     "The program uses threads, which need JavaScript workers. Build it without -pthread and "
     "-sWASM_WORKERS."},
    {"emscripten_sleep emscripten_fiber_swap emscripten_scan_registers __asyncjs__*",
     "The program suspends itself through JavaScript. Build it without -sASYNCIFY and -sJSPI."},
    {"_wasmfs_*",
     "The program keeps its files in WasmFS, whose back ends are JavaScript. Link it without "
     "-sWASMFS."},
    {"_dlopen_js _dlsym_js _emscripten_dlopen_js",
     "The program loads libraries with dlopen. Link them in, without -sMAIN_MODULE."},
    {"emscripten_pc_get_* emscripten_stack_snapshot _emscripten_sanitizer_*",
     "The sanitizers' run-time library needs JavaScript. Build without -fsanitize, or with "
     "-fsanitize=undefined -fsanitize-minimal-runtime."},
    {"emscripten_set_main_loop* emscripten_async_call emscripten_exit_with_live_runtime "
     "emscripten_set_* emscripten_webgl_* emscripten_start_fetch SDL_* glfw* glut* egl*",
     "The program needs a browser's event loop or graphics. Build its command-line variant, "
     "without -sUSE_SDL, -sUSE_GLFW, -sFETCH and emscripten_set_main_loop."},
});

constexpr std::string_view unknown_advice =
    "An `env` function that is not part of this host comes from EM_JS, --js-library or "
    "Emscripten's own JavaScript library, or was left undefined by "
    "-sERROR_ON_UNDEFINED_SYMBOLS=0. Define it in C, or pass --trap-unknown-imports if it is never "
    "called.";

std::optional<Extern> make_tag(Store& store, const Import& import) {
  return AnyTag{store, std::get<TagType>(import.type)};
}

// For -sIMPORTED_MEMORY.
std::optional<Extern> make_memory(Store& store, const Import& import) {
  return Memory{store, std::get<MemoryType>(import.type)};
}

std::optional<Extern> make_unimplemented_call(Store& store, const Import& import) {
  const auto answer = [](Caller&, std::span<const Value>, std::span<Value> results) {
    results.front() = Value(SystemCall::error_sign * wasi::guest_errno({ENOSYS}));
    return Result<>{};
  };
  return Func(store, std::get<FuncType>(import.type), answer);
}

std::string_view remedy_for(std::string_view name) {
  const auto* feature = std::ranges::find_if(
      features, [name](const Feature& each) { return matches(each.imports, name); });
  return feature == features.end() ? unknown_advice : feature->advice;
}

}  // namespace

Provision provision_of(const rt::Module& module, const rt::Import& import) {
  const std::string_view name = import.name;
  if (import.module == private_import::module) {
    return Fresh{make_private_import, true};
  }
  if (import.module != env_module) {
    return Refusal{};
  }
  if (const BodyWriter write = writer_for(module, import)) {
    return WasmBody{write};
  }
  if (import.kind == rt::ExternalKind::tag && (name == cpp_tag_name || name == longjmp_tag_name)) {
    return Fresh{make_tag, true};
  }
  if (import.kind == rt::ExternalKind::memory && name == "memory") {
    return Fresh{make_memory, false};
  }
  if (std::ranges::count(system_calls(), name, &wasi::Binding::name) != 0) {
    return HostFunction{system_calls()};
  }
  if (name.starts_with("__syscall_") && signature_of(module, import).starts_with('i')) {
    return Fresh{make_unimplemented_call, false};
  }
  return Refusal{remedy_for(name)};
}

}  // namespace backstop::emscripten
