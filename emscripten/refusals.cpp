#include "emscripten/refusals.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

#include "api/internal.h"
#include "emscripten/abi.h"
#include "emscripten/lifecycle.h"
#include "emscripten/minified.h"
#include "emscripten/script.h"

namespace backstop::emscripten {
namespace {

// Words separated by spaces, each of which is a name or, with a final *, the beginning of one.
bool matches(std::string_view patterns, std::string_view name) {
  while (!patterns.empty()) {
    const std::string_view pattern = patterns.substr(0, patterns.find(' '));
    if (pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                               : name == pattern) {
      return true;
    }
    patterns.remove_prefix(std::min(pattern.size() + 1, patterns.size()));
  }
  return false;
}

constexpr std::string_view emscripten_imports =
    "emscripten_* _emscripten_* __syscall_* invoke_* __cxa_* _abort_js __assert_fail _tzset_js "
    "_embind_* _emval_* getTempRet0 setTempRet0";
constexpr std::string_view emscripten_exports =
    "emscripten_stack_* _emscripten_stack_* stackSave __wasm_call_ctors";

// Imports whose type has an i64 in it, unless that has been split for JavaScript's sake.
constexpr std::string_view imports_with_i64 =
    "fd_seek fd_pread fd_pwrite fd_advise fd_allocate fd_filestat_set_size clock_time_get "
    "_mmap_js _munmap_js _msync_js _localtime_js _gmtime_js _mktime_js _timegm_js "
    "__syscall_truncate64 __syscall_ftruncate64 __syscall_fallocate __syscall_fadvise64";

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
    "Emscripten's "
    "own JavaScript library, or was left undefined by -sERROR_ON_UNDEFINED_SYMBOLS=0. Define it in "
    "C, or pass --trap-unknown-imports if it is never called.";

bool imports_any(const rt::Module& module, std::string_view patterns) {
  return std::ranges::any_of(module.imports, [patterns](const rt::Import& import) {
    return import.module == env_module && matches(patterns, import.name);
  });
}

bool has_main(const rt::Module& module) {
  return find_function(module, {"__main_argc_argv", "main"}, "iip").has_value();
}

bool has_split_i64(const rt::Module& module, const rt::Import& import) {
  const std::string signature = signature_of(module, import);
  if (signature.empty() || signature.find('j') != std::string::npos) {
    return false;
  }
  if (import.module == env_module && import.name.starts_with("invoke_")) {
    return import.name.find('j') != std::string_view::npos;
  }
  // Early 3.1 releases pass these a pointer to the time instead.
  if (signature == "vii" && matches("_gmtime_js _localtime_js", import.name)) {
    return false;
  }
  return (import.module == env_module || import.module == wasi_module) &&
         matches(imports_with_i64, import.name);
}

bool is_dynamically_linked(const rt::Module& module) {
  return std::ranges::any_of(module.custom_sections, [](const rt::CustomSection& section) {
    return section.name == "dylink.0" || section.name == "dylink";
  });
}

std::string explain_minified(const Module& module) {
  constexpr std::string_view cause = "The module's names are minified (emcc -O3, -Os or -Oz)";
  if (const std::optional<Script> script = Script::beside(module.path())) {
    return fmt::format(
        "{}, and {} does not give the real ones. Link without --closure=1, and keep the script and "
        "the module of one build together.",
        cause, printable(script->path()));
  }
  return fmt::format(
      "{}, and only the script that emcc wrote with it has the real ones. Keep that beside the "
      "module, under the same name with .js, or link with -g or -sASSERTIONS.",
      cause);
}

}  // namespace

bool is_from_emscripten(const rt::Module& module) {
  const auto is_its_export = [](const rt::Export& entry) {
    return matches(emscripten_exports, entry.name);
  };
  return imports_any(module, emscripten_imports) ||
         std::ranges::any_of(module.exports, is_its_export);
}

void refuse_foreign_abi(const rt::Module& module) {
  if (is_dynamically_linked(module)) {
    throw LinkError{
        "the module is dynamically linked, which needs Emscripten's loader; link it statically, "
        "without -sMAIN_MODULE, -sSIDE_MODULE and -sRELOCATABLE"};
  }
  if (is_wasm64(module) && ((is_glue_form(module) && has_main(module)) ||
                            imports_any(module, "invoke_* _emscripten_throw_longjmp __cxa_*"))) {
    throw LinkError{
        "the glue form and invoke_* run only with 32-bit pointers; build without -sMEMORY64, or "
        "with -fwasm-exceptions and -o FILE.wasm"};
  }
  if (imports_from_env(module, {"__cxa_allocate_exception"})) {
    throw LinkError{
        "the module uses the exception ABI of early Emscripten 3.1 releases, in which the host "
        "allocates the header of a thrown object; build it with -fwasm-exceptions, or with a "
        "current Emscripten"};
  }
  for (const rt::Import& import : module.imports) {
    if (has_split_i64(module, import)) {
      throw LinkError{fmt::format(
          "the import {}.{} passes 64-bit integers as two halves, an old ABI for JavaScript; link "
          "with -sWASM_BIGINT",
          import.module, printable(import.name))};
    }
  }
}

std::string explain_missing(const Module& module, std::span<const Import> missing) {
  const rt::Module& code = internal::runtime_of(module);
  if (!missing.empty() && looks_minified(code)) {
    return explain_minified(module);
  }
  if (!is_from_emscripten(code)) {
    return {};
  }
  std::vector<std::string_view> lines;
  for (const Import& import : missing) {
    if (import.module != env_module) {
      continue;
    }
    const auto* feature = std::ranges::find_if(
        features, [&](const Feature& each) { return matches(each.imports, import.name); });
    const std::string_view advice = feature == features.end() ? unknown_advice : feature->advice;
    if (std::ranges::find(lines, advice) == lines.end()) {
      lines.push_back(advice);
    }
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace backstop::emscripten
