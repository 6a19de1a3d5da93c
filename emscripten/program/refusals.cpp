#include "emscripten/program/refusals.h"

#include <backstop/backtrace.h>
#include <backstop/error.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

#include "emscripten/program/abi.h"
#include "emscripten/program/program.h"

namespace backstop::emscripten {
namespace {

// Imports whose type has an i64 in it, unless that has been split for JavaScript's sake.
constexpr std::string_view imports_with_i64 =
    "fd_seek fd_pread fd_pwrite fd_advise fd_allocate fd_filestat_set_size clock_time_get "
    "_mmap_js _munmap_js _msync_js _localtime_js _gmtime_js _mktime_js _timegm_js "
    "__syscall_truncate64 __syscall_ftruncate64 __syscall_fallocate __syscall_fadvise64";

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

}  // namespace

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
  if (imports_any(module, "__cxa_allocate_exception")) {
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

}  // namespace backstop::emscripten
