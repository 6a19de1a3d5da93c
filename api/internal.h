// What a host inside this project needs beyond the public API: the runtime objects behind handles,
// and modules derived from others. It is not installed.
//
// Whatever takes a handle throws UsageError if its store is gone.
#pragma once

#include <backstop/backstop.h>

#include <any>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <typeindex>
#include <vector>

#include "runtime/module/module.h"
#include "runtime/store/budget.h"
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

// What `find` learns about `module`, which is asked only the first time. A module has room for one
// such note, and the modules derived from it share it. Thread-safe.
const std::any& note_on(const Module& module, const std::function<std::any()>& find);

// The same for any number of facts, each of a type of its own, which hold of this very module.
const std::any& fact_about(const Module& module, std::type_index type,
                           const std::function<std::any()>& find);

template <typename Fact>
const Fact& fact_about(const Module& module, const std::function<Fact()>& find) {
  return std::any_cast<const Fact&>(fact_about(module, typeid(Fact), [&] { return find(); }));
}

// The `max_memory` of a store, against which a host counts what it keeps for a guest. It may
// outlive the store.
std::shared_ptr<rt::MemoryLimit> memory_limit_of(const Store& store);

// To be called before a guest may write to a directory of the host: if the engine's code cache lies
// in it, that is not used any more.
void distrust_directory(const Engine& engine, const std::string& path);

// A host function that reads and writes its slots itself.
Func make_func(Store& store, const FuncType& type, std::unique_ptr<detail::HostFunction> body);
Func make_func(Store& store, const rt::DefinedType& type,
               std::unique_ptr<detail::HostFunction> body);

// From now on, a host function that is given an exception for which `is_jump` holds, and that then
// returns as if nothing had happened, traps. The guest's frames would not expect that return.
void watch_for_jumps(const Instance& instance, std::function<bool(const Exception&)> is_jump);

// The payload of an exception for people to read, such as "i32 7". Unlike its handle, this outlasts
// the store; it is nothing if no guest had seen the exception by then.
std::optional<std::vector<std::string>> describe_payload(const Exception& exception);

// Whether the store of each is still there.
bool is_alive(const Instance& instance);
bool is_alive(const Exception& exception);

// From now on, a call from the host into `instance` that does not return leaves this global, a
// mutable number, as the call found it. A C stack pointer needs that. One for each instance.
void restore_after_failure(const Instance& instance, rt::GlobalIndex global);
// The bits of that global when the store's last call failed, if it was a call into `instance`.
std::optional<uint64_t> value_at_failure(const Instance& instance);

}  // namespace backstop::internal
