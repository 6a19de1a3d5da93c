#include "emscripten/program/program.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/internal.h"
#include "emscripten/program/abi.h"
#include "emscripten/program/minified.h"
#include "emscripten/program/pairing.h"

namespace backstop::emscripten {
namespace {

using SharedScript = std::shared_ptr<const Script>;

constexpr std::string_view emscripten_imports =
    "emscripten_* _emscripten_* __syscall_* invoke_* __cxa_* _abort_js __assert_fail _tzset_js "
    "__sys_* _embind_* _emval_* getTempRet0 setTempRet0";
constexpr std::string_view emscripten_exports =
    "emscripten_stack_* _emscripten_stack_* stackSave __wasm_call_ctors";

SharedScript script_of(const Module& module) {
  const auto find = [&module]() -> SharedScript {
    const rt::Module& code = internal::runtime_of(module);
    const bool needs_script = looks_minified(code) || is_glue_form(code);
    std::optional<Script> script = needs_script ? script_beside(module.path(), code) : std::nullopt;
    return script ? std::make_shared<const Script>(std::move(*script)) : nullptr;
  };
  return std::any_cast<SharedScript>(internal::note_on(module, find));
}

Module load_module_of(const Engine& engine, Script& script) {
  std::optional<std::vector<uint8_t>> bytes = script.extract_module();
  // A script may hold a tiny module only to test for a feature.
  if (!bytes || names_a_module(script)) {
    return Module::load(engine, module_path_of(script));
  }
  try {
    return Module::from_bytes(engine, std::move(*bytes));
  } catch (const InvalidModule& error) {
    throw InvalidModule{
        fmt::format("the module inside {}: {}", printable(script.path()), error.what())};
  }
}

Module restore_names(const Module& module, const Script* script) {
  if (script == nullptr || !looks_minified(internal::runtime_of(module))) {
    return module;
  }
  return internal::derive(module, "real names", [script](const rt::Module& original) {
    return with_real_names(original, *script);
  });
}

}  // namespace

Program::Program(const Module& loaded)
    : script_(script_of(loaded)),
      module_(restore_names(loaded, script_.get())),
      release_(&release_of(code(), script_.get())) {}

Program Program::load(const Engine& engine, const std::string& path) {
  std::optional<Script> script = read_if_script(path);
  if (!script) {
    return Program{Module::load(engine, path)};
  }
  script->mark_as_entry();
  const Module module = load_module_of(engine, *script);
  internal::note_on(module, [&] { return std::make_shared<const Script>(std::move(*script)); });
  return Program{module};
}

Program Program::from_bytes(const Engine& engine, std::span<const uint8_t> binary,
                            std::string_view script_text) {
  Script script{"the script", std::string{script_text}};
  std::optional<std::vector<uint8_t>> inside =
      binary.empty() ? script.extract_module() : std::nullopt;
  const Module module =
      inside ? Module::from_bytes(engine, std::move(*inside)) : Module::from_bytes(engine, binary);
  internal::note_on(module, [&] { return std::make_shared<const Script>(std::move(script)); });
  return Program{module};
}

const rt::Module& Program::code() const {
  return internal::runtime_of(module_);
}

// By default emcc's script aborts exactly when the memory was built not to grow.
bool Program::aborts_without_memory() const {
  if (script_) {
    return script_->aborts_without_memory();
  }
  const auto is_fixed = [](const rt::Limits& pages) { return pages.maximum == pages.minimum; };
  return is_wasm32(code()) && is_fixed(code().memories[rt::MemoryIndex{0}].type.pages);
}

// Its messages survive any minifier.
Cookies Program::cookies() const {
  const bool has_checks = script_ && !code().memories.empty();
  return {has_checks && script_->contains("Stack cookie has been overwritten"),
          has_checks && script_->contains("heap memory area (address zero)")};
}

bool is_from_emscripten(const rt::Module& module) {
  const auto is_its_export = [](const rt::Export& entry) {
    return matches(emscripten_exports, entry.name);
  };
  return imports_any(module, emscripten_imports) || find_dylink_section(module) != nullptr ||
         std::ranges::any_of(module.exports, is_its_export);
}

bool leaves_constructors_to_host(const rt::Module& module) {
  return module.find_export("__wasm_call_ctors") != nullptr &&
         module.find_export("_start") == nullptr && module.find_export("_initialize") == nullptr;
}

bool is_glue_form(const rt::Module& module) {
  // A library linked with wasi-libc and --export-all looks alike, but asks for WASI's directories.
  return leaves_constructors_to_host(module) &&
         std::ranges::count(module.imports, "fd_prestat_get", &rt::Import::name) == 0;
}

}  // namespace backstop::emscripten
