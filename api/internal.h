// What a host inside this project needs beyond the public API: the runtime objects behind handles,
// derived modules, and a part in instantiation. It is not installed.
//
// Whatever takes a handle throws UsageError if its store is gone.
#pragma once

#include <backstop/backstop.h>

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "runtime/module/module.h"
#include "runtime/store/entities.h"
#include "runtime/store/instance.h"

namespace backstop::internal {

const rt::Module& runtime_of(const Module& module);
rt::Instance& runtime_of(const Instance& instance);
const rt::TagInstance& runtime_of(const AnyTag& tag);

// The handle of an entity that `store` owns.
Extern wrap(Store& store, const rt::External& entity);

Store& store_of(const Instance& instance);

using Derivation = std::function<std::optional<rt::Module>(const rt::Module& original)>;

// The module that `derivation` makes of `module`, on the same engine and with the same path, or
// `module` itself if it makes none. The answer is kept under `key`, so that all stores share one
// derived module and its compiled code. Thread-safe. A rt::ModuleError becomes InvalidModule.
Module derive(const Module& module, const std::string& key, const Derivation& derivation);

struct InstantiationHooks {
  // Gives the module to link in place of the one that was asked for.
  std::function<Module(const Module&)> prepare = nullptr;
  // Sees each new instance, after its start function.
  std::function<void(const Instance&)> created = nullptr;
  // Gives lines to add to a LinkError, or none. `missing` is empty if only types are wrong.
  std::function<std::string(const Module&, std::span<const Import> missing)> explain = nullptr;
};

// Any hook may be empty. What they throw leaves Linker::instantiate.
void add_hooks(Linker& linker, InstantiationHooks hooks);

// From now on, a call from the host into `instance` that does not return leaves this global, a
// mutable number, as the call found it. A C stack pointer needs that. One for each instance.
void restore_after_failure(const Instance& instance, rt::GlobalIndex global);

}  // namespace backstop::internal
