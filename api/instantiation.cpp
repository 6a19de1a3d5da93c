#include "api/instantiation.h"

#include "api/boundary.h"
#include "api/module_state.h"
#include "runtime/exec/instantiate.h"

namespace backstop::detail {

rt::External unwrap(const StoreState& state, const Extern& definition) {
  const Handle handle =
      std::visit([](const auto& each) { return Access::handle(each); }, definition);
  state.require_own(handle.store, "definition");
  switch (static_cast<rt::ExternalKind>(definition.index())) {
    case rt::ExternalKind::function:
      return static_cast<rt::FunctionInstance*>(handle.object);
    case rt::ExternalKind::table:
      return static_cast<rt::TableInstance*>(handle.object);
    case rt::ExternalKind::memory:
      return static_cast<rt::MemoryInstance*>(handle.object);
    case rt::ExternalKind::global:
      return static_cast<rt::GlobalInstance*>(handle.object);
    case rt::ExternalKind::tag:
      break;
  }
  return static_cast<const rt::TagInstance*>(handle.object);
}

void require_same_engine(const Store& store, const Module& module) {
  if (Access::state(Access::state(module)->engine()) != Access::state(store.engine())) {
    throw UsageError{"the module and the store belong to different engines"};
  }
}

Instance instantiate(const StoreId& store, const Module& module, const Imports& imports,
                     const Snapshot* snapshot) {
  StoreState& state = state_of(store);
  state.remember(module);
  const rt::Instantiation result = acquire([&] {
    return rt::instantiate(state.runtime(), Access::state(module)->executable(), imports,
                           snapshot == nullptr ? nullptr : Access::state(*snapshot).get());
  });
  if (result.outcome != rt::Outcome::returned) {
    note_failure(state, result.outcome);
    take_failure(store).raise();
  }
  return state.wrap<Instance>(result.instance);
}

}  // namespace backstop::detail
