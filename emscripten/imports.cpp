#include "emscripten/imports.h"

#include <algorithm>
#include <array>
#include <string>

#include "emscripten/control/private_imports.h"
#include "emscripten/control/substitutes.h"
#include "emscripten/dylink/calls.h"
#include "emscripten/program/abi.h"
#include "emscripten/system/system.h"
#include "emscripten/threads/worker.h"
#include "wasi/host.h"

namespace backstop::emscripten {
namespace {

struct Feature {
  std::string_view imports;
  std::string_view advice;
  bool is_certain = false;
};

// The first that matches an import explains it.
constexpr auto features = std::to_array<Feature>({
    {"<*", "Closure hid the name of an import in angle brackets. Link without --closure=1."},
    {"emscripten_asm_const_* emscripten_run_script* emscripten_async_run_script",
     "The program runs JavaScript of its own (EM_ASM or emscripten_run_script). Run its script "
     "with --js, remove those calls, or pass --trap-unknown-imports if they are never reached."},
    {"__sys_*", "The program was built by an Emscripten older than 3.1.6. Rebuild it.", true},
    {"_embind_* _emval_*",
     "The program uses embind, which needs JavaScript. Run its script with --js, or build it "
     "without -lembind (--bind) and export plain functions with -sEXPORTED_FUNCTIONS.",
     true},
    {"emscripten_scan_registers __asyncjs__*",
     "The program suspends itself through JavaScript. Run its script with --js, or build it "
     "without -sASYNCIFY and -sJSPI."},
    {"_wasmfs_*",
     "The program uses a back end of WasmFS that is JavaScript. Run its script with --js, or "
     "link it without -sWASMFS."},
    {"_dlopen_js _dlsym_js",
     "The program opens libraries, but was not linked to. Link it with -sMAIN_MODULE."},
    {"invoke_* _emscripten_throw_longjmp __cxa_* __resumeException llvm_eh_typeid_for",
     "invoke_* and its kin need the types and the table that emcc gives them. Build with "
     "-fwasm-exceptions.",
     true},
    {"emscripten_set_* emscripten_request_* emscripten_webgl_* emscripten_start_fetch SDL_* glfw* "
     "glut* egl*",
     "The program needs a browser's events or graphics. Build its command-line variant, without "
     "-sUSE_SDL, -sUSE_GLFW and -sFETCH."},
});

constexpr std::string_view unknown_advice =
    "An `env` function that is not part of this host comes from EM_JS, --js-library or "
    "Emscripten's own JavaScript library, or was left undefined by "
    "-sERROR_ON_UNDEFINED_SYMBOLS=0. Run its script with --js, define it in C, or pass "
    "--trap-unknown-imports if it is never called.";

std::optional<Extern> make_tag(Store& store, const Import& import) {
  return AnyTag{store, std::get<TagType>(import.type)};
}

// For -sIMPORTED_MEMORY.
std::optional<Extern> make_memory(Store& store, const Import& import) {
  return Memory{store, std::get<MemoryType>(import.type)};
}

std::optional<Extern> make_unimplemented_call(Store& store, const Import& import) {
  const auto answer = [](Caller&, std::span<const Value>, std::span<Value> results) {
    results.front() = Value(system_call_result({ENOSYS}));
    return Result<>{};
  };
  return Func(store, std::get<FuncType>(import.type), answer);
}

// The tags and globals that the bodies of dynamically linked modules share.
std::optional<Extern> make_shared_state(Store& store, const Import& import) {
  if (std::holds_alternative<TagType>(import.type)) {
    return make_tag(store, import);
  }
  const auto* const global = std::get_if<GlobalType>(&import.type);
  if (global == nullptr) {
    return make_private_import(store, import);
  }
  return Global{store, *global, Value::zero(global->value)};
}

Refusal refusal_of(std::string_view name) {
  const auto* feature = std::ranges::find_if(
      features, [name](const Feature& each) { return matches(each.imports, name); });
  return feature == features.end() ? Refusal{unknown_advice}
                                   : Refusal{feature->advice, feature->is_certain};
}

// For a guest with 32-bit pointers.
std::string signature_of(const wasi::Binding& binding) {
  constexpr std::string_view letter_of_passing = "vijfdi";
  std::string signature{letter_of_passing[rt::raw(binding.result)]};
  for (const wasi::Passing parameter : binding.parameters) {
    signature += letter_of_passing[rt::raw(parameter)];
  }
  return signature;
}

// A body for an import that has the type of none of `bindings`, but that of one in halves.
BodyWriter join_halves(const rt::Module& module, const rt::Import& import,
                       std::span<const wasi::Binding> bindings) {
  const std::string wanted = emscripten::signature_of(module, import);
  BodyWriter write;
  for (const wasi::Binding& binding : bindings) {
    if (binding.name != import.name || !is_wasm32(module)) {
      continue;
    }
    std::string whole = signature_of(binding);
    if (whole == wanted) {
      return nullptr;
    }
    if (!write && in_halves(whole) == wanted) {
      write = halves_writer(import, std::move(whole));
    }
  }
  return write;
}

// From the first with that name to the last, so that linking has little to search.
std::span<const wasi::Binding> with_name(std::span<const wasi::Binding> bindings,
                                         std::string_view name) {
  while (!bindings.empty() && bindings.front().name != name) {
    bindings = bindings.subspan(1);
  }
  while (!bindings.empty() && bindings.back().name != name) {
    bindings = bindings.first(bindings.size() - 1);
  }
  return bindings;
}

Provision provision_of_function(const rt::Module& module, const Release& release,
                                const rt::Import& import) {
  const std::string_view name = import.name;
  if (BodyWriter write = writer_for(module, import)) {
    return WasmBody{std::move(write)};
  }
  if (const auto calls = with_name(system_calls(release), name); !calls.empty()) {
    BodyWriter write = join_halves(module, import, calls);
    return write ? Provision{WasmBody{std::move(write)}} : HostFunction{calls};
  }
  if (const auto calls = with_name(loader_calls(), name);
      !calls.empty() && find_dylink_section(module) != nullptr) {
    return LoaderFunction{calls};
  }
  if (const auto calls = with_name(worker_calls(), name); !calls.empty()) {
    return HostFunction{calls};
  }
  if (name.starts_with("__syscall_") && emscripten::signature_of(module, import).starts_with('i')) {
    return Fresh{make_unimplemented_call, false};
  }
  return refusal_of(name);
}

}  // namespace

Provision provision_of(const rt::Module& module, const Release& release, const rt::Import& import) {
  const std::string_view name = import.name;
  if (import.module == private_import::module) {
    return Fresh{make_shared_state, true, name != private_import::call_leniently};
  }
  if (import.module == wasi_module &&
      (is_glue_form(module) || find_dylink_section(module) != nullptr)) {
    if (BodyWriter write = join_halves(module, import, wasi::Host::preview1())) {
      return WasmBody{std::move(write)};
    }
  }
  if (import.module != env_module) {
    return Refusal{};
  }
  if (import.kind == rt::ExternalKind::tag && (name == cpp_tag_name || name == longjmp_tag_name)) {
    return Fresh{make_tag, true, true};
  }
  if (import.kind == rt::ExternalKind::memory && name == "memory") {
    return Fresh{make_memory, false};
  }
  return provision_of_function(module, release, import);
}

}  // namespace backstop::emscripten
