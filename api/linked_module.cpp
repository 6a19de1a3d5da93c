#include <backstop/linked_module.h>

#include "api/instantiation.h"
#include "api/module_state.h"
#include "runtime/exec/instantiate.h"

namespace backstop {

void Definitions::define_with(std::string_view module, std::string_view name, Maker maker) {
  if (!maker) {
    throw UsageError{"a definition needs a callable"};
  }
  makers_.insert_or_assign({std::string{module}, std::string{name}}, std::move(maker));
}

void Definitions::add_to(Linker& linker) const {
  for (const auto& [names, maker] : makers_) {
    linker.define(names.first, names.second, maker(linker.store()));
  }
}

LinkedModule::LinkedModule(const Module& module, const Definitions& definitions) : module_(module) {
  Store trial{detail::Access::state(module)->engine()};
  Linker linker{trial};
  definitions.add_to(linker);
  linker.check(module);
  for (const Import& import : module.imports()) {
    makers_.push_back(definitions.makers_.at({import.module, import.name}));
  }
}

LinkedModule::LinkedModule(const Snapshot& snapshot, const Definitions& definitions)
    : LinkedModule(snapshot.module(), definitions) {
  snapshot_ = snapshot;
}

Instance LinkedModule::instantiate(Store& store) const {
  detail::require_same_engine(store, module_);
  const detail::StoreId id = detail::Access::id(store);
  const detail::Turn turn{id};
  detail::Imports imports;
  imports.reserve(makers_.size());
  for (const Definitions::Maker& maker : makers_) {
    const Extern definition = maker(store);
    imports.emplace_back(unwrap(state_of(id), definition));
  }
  try {
    return detail::instantiate(id, module_, imports, snapshot_ ? &*snapshot_ : nullptr);
  } catch (const rt::LinkError& error) {
    throw LinkError{error.what()};
  }
}

}  // namespace backstop
