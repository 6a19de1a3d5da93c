#include "emscripten/host.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "api/internal.h"
#include "emscripten/control/substitutes.h"
#include "emscripten/dylink/calls.h"
#include "emscripten/program/abi.h"
#include "emscripten/program/minified.h"
#include "emscripten/program/stack_pointer.h"
#include "emscripten/report/thrown_object.h"
#include "emscripten/system/packages.h"

namespace backstop::emscripten {
namespace {

bool is_same(const Module& one, const Module& other) {
  return &internal::runtime_of(one) == &internal::runtime_of(other);
}

// A library whose only indirect calls go through invoke_* does not import the table.
rt::Module with_table(const rt::Module& module) {
  rt::ModuleEditor editor{module};
  editor.add_table_import(std::string{env_module}, "__indirect_function_table");
  return std::move(editor).finish();
}

std::string explain_minified(const Script* script) {
  constexpr std::string_view cause = "The module's names are minified (emcc -O3, -Os or -Oz)";
  if (script != nullptr) {
    return fmt::format(
        "{}, and {} does not give the real ones. Keep the script and the module of one build "
        "together. Otherwise link without --closure=1, and let no other tool rewrite the script.",
        cause, printable(script->path()));
  }
  return fmt::format(
      "{}, and only the script that emcc wrote with it has the real ones. Keep that beside the "
      "module, under the same name with .js, or link with -g or -sASSERTIONS.",
      cause);
}

}  // namespace

Host::Host(const Module& loaded, const Program& program,
           const std::shared_ptr<wasi::Process>& process, Thread thread,
           std::shared_ptr<Worker> worker, Library* library)
    : wasi::Host(process, thread),
      loaded_(loaded),
      program_(program),
      worker_(std::move(worker)),
      loader_(worker_ ? worker_->loader() : nullptr),
      library_(library),
      adapted_(adapt()),
      provisions_(
          internal::fact_about<Provisions>(adapted_, [this] { return list_provisions(); })) {}

// For wasi-threads.
wasi::HostFactory Host::host_for_threads() const {
  return [program = program_, process = process()] {
    return std::make_unique<Host>(program.module(), program, process, Thread::other, nullptr,
                                  nullptr);
  };
}

// A side module has no script to tell.
const Release& Host::release() const {
  return worker_ ? worker_->thread()->system->release : program_.release();
}

// The result is kept with the module. That is sound, since a main module sees no other module yet,
// and a side module is loaded anew for each guest.
Module Host::adapt() const {
  return internal::derive(program_.module(), "substitutes", [this](const rt::Module& module) {
    const bool needs_table = loader_ && module.tables.empty() && imports_any(module, "invoke_*");
    return needs_table ? with_wasm_bodies(with_table(module)) : with_wasm_bodies(module);
  });
}

std::optional<rt::Module> Host::with_wasm_bodies(const rt::Module& module) const {
  const auto is_defined = [this](std::string_view symbol) {
    return loader_ && loader_->defines(*library_, symbol);
  };
  std::vector<Substitution> work;
  for (const rt::Import& import : module.imports) {
    const bool is_symbol = import.module == env_module;
    if (import.kind != rt::ExternalKind::function || (is_symbol && is_defined(import.name))) {
      continue;
    }
    const rt::FunctionIndex function{import.index};
    const Provision provision = provision_of(module, release(), import);
    if (const auto* body = std::get_if<WasmBody>(&provision)) {
      work.push_back({function, body->write});
    } else if (loader_ && is_symbol && std::holds_alternative<Refusal>(provision)) {
      work.push_back({function, late_call_writer(import)});
    }
  }
  return work.empty() ? std::nullopt : std::optional{with_substitutes(module, work, is_defined)};
}

Host::Provisions Host::list_provisions() const {
  const rt::Module& code = internal::runtime_of(adapted_);
  Provisions provisions;
  for (const rt::Import& import : code.imports) {
    provisions.push_back(provision_of(code, release(), import));
  }
  return provisions;
}

Provision Host::provision_at(const Module& module, internal::ImportIndex index) const {
  if (is_same(module, adapted_)) {
    return provisions_[rt::raw(index)];
  }
  const rt::Module& code = internal::runtime_of(module);
  return provision_of(code, release(), code.imports[rt::raw(index)]);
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
  const bool is_linked = loader_ && is_same(module, adapted_);
  if (std::optional<Extern> found =
          is_linked ? loader_->resolve(store, *library_, import) : std::nullopt) {
    return found;
  }
  const Provision provision = provision_at(module, index);
  if (const auto* fresh = std::get_if<Fresh>(&provision)) {
    const auto make = [&] {
      return worker_ || fresh->is_for_any_toolchain ? fresh->make(store, import) : std::nullopt;
    };
    const auto made = is_linked && fresh->is_shared ? loader_->share(import.name, make) : make();
    return made ? made : wasi::Host::resolve(store, module, index);
  }
  if (const auto* function = std::get_if<HostFunction>(&provision); function && worker_) {
    return wasi::link<WorkerCall>(store, function->bindings, module, index, worker_);
  }
  if (const auto* function = std::get_if<LoaderFunction>(&provision); function && is_linked) {
    return wasi::link<LoaderCall>(store, function->bindings, module, index,
                                  {worker_, loader_.get()});
  }
  if (is_linked && import.module == wasi_module) {
    return wasi::link<WorkerWasiCall>(store, preview1(), module, index, worker_);
  }
  return wasi::Host::resolve(store, module, index);
}

// A library for an embedder gets none: there a missing import is more likely the embedder's.
std::optional<Func> Host::stand_in(Store& store, const Module& module,
                                   internal::ImportIndex index) {
  const Import& import = import_of(module, index);
  const auto* const type = std::get_if<FuncType>(&import.type);
  const Provision provision = provision_at(module, index);
  const auto* const refusal = std::get_if<Refusal>(&provision);
  const bool is_program = program_.script() != nullptr && has_main(program_.code());
  if (!is_same(module, adapted_) || !(is_program || loader_) || type == nullptr ||
      refusal == nullptr || refusal->remedy.empty() || refusal->is_certain) {
    return wasi::Host::stand_in(store, module, index);
  }
  // The store keeps the module, and so `import`, alive.
  const auto fail = [&import, remedy = refusal->remedy](Caller&, std::span<const Value>,
                                                        std::span<Value>) -> Result<> {
    throw LinkError{fmt::format("the guest called the unknown import {}.{}\n{}",
                                printable(import.module), printable(import.name), remedy)};
  };
  return Func{store, *type, fail};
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
  if (worker_ && thread() == Thread::main && program_.script() != nullptr) {
    load_early_embedded_files(worker_->thread()->system->files, *program_.script(), instance);
  }
  if (loader_ && library_ == &loader_->main()) {
    loader_->start(instance);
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
    if (worker_ && refusal != nullptr && !refusal->remedy.empty() &&
        std::ranges::count(lines, refusal->remedy) == 0) {
      lines.push_back(refusal->remedy);
    }
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace backstop::emscripten
