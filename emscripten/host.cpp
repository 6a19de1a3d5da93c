#include "emscripten/host.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "api/internal.h"
#include "emscripten/control/substitutes.h"
#include "emscripten/imports.h"
#include "emscripten/program/abi.h"
#include "emscripten/program/minified.h"
#include "emscripten/program/refusals.h"
#include "emscripten/program/stack_pointer.h"
#include "emscripten/report/thrown_object.h"

namespace backstop::emscripten {
namespace {

bool is_same(const Module& one, const Module& other) {
  return &internal::runtime_of(one) == &internal::runtime_of(other);
}

std::optional<rt::Module> with_wasm_bodies(const rt::Module& module) {
  std::vector<Substitution> work;
  for (const rt::Import& import : module.imports) {
    const Provision provision = provision_of(module, import);
    if (const auto* body = std::get_if<WasmBody>(&provision)) {
      work.push_back({rt::FunctionIndex{import.index}, body->write});
    }
  }
  return work.empty() ? std::nullopt : std::optional{with_substitutes(module, work)};
}

Module adapt(const Program& program) {
  if (is_from_emscripten(program.code())) {
    refuse_foreign_abi(program.code());
  }
  return internal::derive(program.module(), "substitutes", with_wasm_bodies);
}

Provision provision_at(const Module& module, internal::ImportIndex index) {
  const rt::Module& code = internal::runtime_of(module);
  return provision_of(code, code.imports[rt::raw(index)]);
}

std::string explain_minified(const Script* script) {
  constexpr std::string_view cause = "The module's names are minified (emcc -O3, -Os or -Oz)";
  if (script != nullptr) {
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

Host::Host(const Module& loaded, const std::shared_ptr<wasi::Process>& process)
    : wasi::Host(process), loaded_(loaded), program_(loaded), adapted_(adapt(program_)) {
  if (is_from_emscripten(program_.code())) {
    system_ = std::make_shared<System>(process, program_);
  }
}

Host::Claim Host::claim(const Module& module) const {
  return is_same(module, loaded_) || is_same(module, adapted_) ? Claim::owns : Claim::offers;
}

Module Host::prepare(const Module& module) {
  return is_same(module, loaded_) ? adapted_ : module;
}

std::optional<Extern> Host::resolve(Store& store, const Module& module,
                                    internal::ImportIndex index) {
  const Import& import = import_of(module, index);
  const Provision provision = provision_at(module, index);
  if (const auto* fresh = std::get_if<Fresh>(&provision)) {
    return system_ || fresh->is_for_any_toolchain ? fresh->make(store, import) : std::nullopt;
  }
  if (const auto* function = std::get_if<HostFunction>(&provision); function && system_) {
    system_->has_early_stat |= matches("__syscall_open __syscall_fstatat64", import.name);
    return wasi::link<SystemCall>(store, function->bindings, import, system_);
  }
  return wasi::Host::resolve(store, module, index);
}

void Host::adopt(const Instance& instance) {
  if (!is_same(instance.module(), adapted_)) {
    return;
  }
  internal::watch_for_jumps(
      instance, [instance](const Exception& exception) { return is_longjmp(instance, exception); });
  if (const auto stack_pointer = find_stack_pointer(internal::runtime_of(adapted_))) {
    internal::restore_after_failure(instance, *stack_pointer);
  }
}

std::string Host::explain(const Module& module,
                          std::span<const internal::ImportIndex> missing) const {
  if (!is_same(module, adapted_) || missing.empty()) {
    return {};
  }
  if (looks_minified(program_.code())) {
    return explain_minified(program_.script());
  }
  std::vector<std::string_view> lines;
  for (const internal::ImportIndex index : missing) {
    const Provision provision = provision_at(module, index);
    const auto* refusal = std::get_if<Refusal>(&provision);
    if (system_ && refusal != nullptr && !refusal->remedy.empty() &&
        std::ranges::count(lines, refusal->remedy) == 0) {
      lines.push_back(refusal->remedy);
    }
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace backstop::emscripten
