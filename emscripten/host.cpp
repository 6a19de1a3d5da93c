// Joins the parts: loading, linking and running.

#include <backstop/emscripten.h>

#include <fmt/format.h>

#include <filesystem>
#include <stdexcept>

#include "api/access.h"
#include "api/hosts.h"
#include "emscripten/guest.h"
#include "emscripten/lifecycle.h"
#include "emscripten/minified.h"
#include "emscripten/process_imports.h"
#include "emscripten/refusals.h"
#include "emscripten/script.h"
#include "emscripten/stack_pointer.h"
#include "emscripten/substitutes/substitutes.h"
#include "emscripten/syscalls/system_calls.h"
#include "wasi/process.h"

namespace backstop {
namespace emscripten {
namespace {

Module restore_names(const Module& module) {
  if (!looks_minified(internal::runtime_of(module))) {
    return module;
  }
  return internal::derive(module, "real names", [&module](const rt::Module& original) {
    const std::optional<Script> script = Script::beside(module.path());
    return script ? with_real_names(original, *script) : std::nullopt;
  });
}

// By default emcc's script aborts exactly when the memory was built not to grow.
HeapPolicy heap_policy(const rt::Module& module, const std::optional<Script>& script) {
  if (script) {
    return {script->aborts_without_memory()};
  }
  const auto is_fixed = [](const rt::Limits& pages) { return pages.maximum == pages.minimum; };
  return {is_wasm32(module) && is_fixed(module.memories[rt::MemoryIndex{0}].type.pages)};
}

void add_library(Linker& linker, const Module& module, const Wasi& wasi) {
  const rt::Module& code = internal::runtime_of(module);
  const SystemCalls system_calls{wasi};
  std::optional<Script> script;
  if (is_glue_form(code)) {
    system_calls.enter_glue_form();
    script = Script::beside(module.path());
  }
  if (script) {
    try {
      system_calls.read_script(script->text(), script->path());
    } catch (const std::runtime_error& error) {
      throw LinkError{printable(error.what())};
    }
  }
  add_process_imports(linker, wasi, heap_policy(code, script));
  system_calls.add_to(linker);
}

// Makes `linker` instantiate `adapted` when it is asked for `original`.
void add_hooks(Linker& linker, const Module& original, const Module& adapted) {
  const auto is_same = [](const Module& one, const Module& other) {
    return &internal::runtime_of(one) == &internal::runtime_of(other);
  };
  const std::optional<rt::GlobalIndex> stack_pointer =
      find_stack_pointer(internal::runtime_of(adapted));

  internal::InstantiationHooks hooks;
  hooks.prepare = [=](const Module& module) {
    return is_same(module, original) ? adapted : module;
  };
  hooks.created = [=](const Instance& instance) {
    if (stack_pointer && is_same(instance.module(), adapted)) {
      internal::restore_after_failure(instance, *stack_pointer);
    }
  };
  hooks.explain = [=](const Module& module, std::span<const Import> missing) {
    return is_same(module, adapted) ? explain_missing(module, missing) : std::string{};
  };
  internal::add_hooks(linker, std::move(hooks));
}

}  // namespace
}  // namespace emscripten

Module load_program(const Engine& engine, const std::string& path) {
  const std::optional<std::string> module_path = emscripten::module_path_of_script(path);
  if (std::error_code ignored; module_path && !std::filesystem::exists(*module_path, ignored)) {
    // This reports a script that is missing too.
    emscripten::Script::read(path);
    throw InvalidModule{fmt::format(
        "{} is JavaScript, and there is no {} beside it; if emcc wrote it, link without "
        "-sSINGLE_FILE and -sWASM=0, which put the module inside the script",
        printable(path), printable(*module_path))};
  }
  return emscripten::restore_names(Module::load(engine, module_path.value_or(path)));
}

Emscripten add_emscripten(Linker& linker, const Module& module, WasiOptions options) {
  const Module named = emscripten::restore_names(module);
  const bool is_from_emscripten = emscripten::is_from_emscripten(internal::runtime_of(named));
  if (is_from_emscripten) {
    emscripten::refuse_foreign_abi(internal::runtime_of(named));
  }
  const Module adapted = internal::derive(named, "substitutes", emscripten::with_substitutes);

  const Wasi wasi{std::move(options)};
  internal::add_host(linker, adapted, [&] {
    wasi.add_to(linker);
    if (is_from_emscripten) {
      emscripten::add_library(linker, adapted, wasi);
    }
    emscripten::add_unwinding_imports(linker);
  });
  emscripten::add_hooks(linker, module, adapted);
  return Emscripten{wasi};
}

void Emscripten::initialize(const Instance& instance) const {
  if (emscripten::leaves_constructors_to_host(emscripten::module_of(instance))) {
    emscripten::run_constructors(instance);
  } else {
    initialize_reactor(instance);
  }
}

int Emscripten::run(const Instance& instance) const {
  if (emscripten::find_function(instance, {"_start"}, "v")) {
    return run_command(instance);
  }
  try {
    const int status = emscripten::run_main(instance, detail::Access::state(wasi_)->arguments());
    emscripten::run_exit_handlers(instance);
    return status;
  } catch (const Exit& exit) {
    return exit.status();
  }
}

}  // namespace backstop
