#include <backstop/linker.h>

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <list>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "api/boundary.h"
#include "api/hosts.h"
#include "api/internal.h"
#include "api/module_state.h"
#include "api/store_state.h"
#include "runtime/store/instantiate.h"

namespace backstop {

struct detail::LinkerState {
  // What the resolvers of one host (hosts.h) share.
  struct Host {
    std::optional<Module> module;
  };
  struct AddedResolver {
    Resolver resolve;
    std::shared_ptr<const Host> host = nullptr;
  };

  StoreId store;
  std::map<std::pair<std::string, std::string>, rt::External> definitions;
  // Lists, since a resolver or a hook may add another while it runs.
  std::list<AddedResolver> resolvers;
  std::list<internal::InstantiationHooks> hooks;
  bool traps_unknown_imports = false;
};

namespace {

using detail::Access;
using detail::LinkerState;

rt::External unwrap(const detail::StoreState& state, const Extern& definition) {
  const detail::Handle handle =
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

// The store keeps the module, and so `import`, alive.
class UnknownImport final : public detail::HostFunction {
 public:
  explicit UnknownImport(const rt::Import& import) : import_(import) {}

  detail::HostOutcome call(Caller& /*caller*/, const detail::StoreId& store,
                           detail::Slot* /*slots*/) override {
    return fail_host_call(
        store, Trap{fmt::format("called the unknown import {}.{}", printable(import_.module),
                                printable(import_.name))});
  }

 private:
  const rt::Import& import_;
};

// Null if the linker has none.
const LinkerState::Host* host_for(const LinkerState& linker, const Module& module) {
  const LinkerState::Host* last = nullptr;
  const LinkerState::Host* last_for_module = nullptr;
  for (const auto& [resolver, host] : linker.resolvers) {
    if (host == nullptr) {
      continue;
    }
    last = host.get();
    if (host->module && Access::state(*host->module) == Access::state(module)) {
      last_for_module = last;
    }
  }
  return last_for_module == nullptr ? last : last_for_module;
}

std::optional<rt::External> resolve(const LinkerState& linker, const Module& module, size_t index) {
  const Import& import = module.imports()[index];
  if (const auto defined = linker.definitions.find({import.module, import.name});
      defined != linker.definitions.end()) {
    return defined->second;
  }
  const LinkerState::Host* const chosen = host_for(linker, module);
  for (const auto& [resolver, host] : linker.resolvers) {
    if (host != nullptr && host.get() != chosen) {
      continue;
    }
    if (const std::optional<Extern> resolved = resolver(module, import)) {
      return unwrap(state_of(linker.store), *resolved);
    }
  }
  const rt::Module& code = internal::runtime_of(module);
  const rt::Import& entry = code.imports[index];
  if (linker.traps_unknown_imports && entry.kind == rt::ExternalKind::function) {
    const rt::DefinedType& type = *code.functions[rt::FunctionIndex{entry.index}].type;
    return &add_host_function(state_of(linker.store), rt::retain(type),
                              std::make_unique<UnknownImport>(entry));
  }
  return std::nullopt;
}

std::string explain(const LinkerState& linker, const Module& module,
                    std::span<const std::optional<rt::External>> imports) {
  std::vector<Import> missing;
  for (size_t index = 0; index < imports.size(); ++index) {
    if (!imports[index]) {
      missing.push_back(module.imports()[index]);
    }
  }
  std::string text;
  for (const internal::InstantiationHooks& hooks : linker.hooks) {
    if (const std::string lines = hooks.explain ? hooks.explain(module, missing) : "";
        !lines.empty()) {
      text.append("\n").append(lines, 0, lines.find_last_not_of('\n') + 1);
    }
  }
  return text;
}

Instance link(const LinkerState& linker, const Module& module) {
  state_of(linker.store).remember(module);
  std::vector<std::optional<rt::External>> imports(module.imports().size());
  for (size_t index = 0; index < imports.size(); ++index) {
    imports[index] = resolve(linker, module, index);
  }

  const detail::StoreId store = linker.store;
  detail::StoreState& state = state_of(store);
  rt::Instantiation result{};
  try {
    result = detail::acquire([&] {
      return rt::instantiate(state.runtime(), Access::state(module)->executable(), imports);
    });
  } catch (const rt::LinkError& error) {
    throw LinkError{error.what() + explain(linker, module, imports)};
  }
  if (result.outcome != rt::Outcome::returned) {
    note_failure(state, result.outcome);
    take_failure(store).raise();
  }
  return state.wrap<Instance>(result.instance);
}

}  // namespace

Linker::Linker(Store& store) : state_(std::make_unique<LinkerState>()) {
  state_->store = Access::id(store);
}

Linker::~Linker() = default;

Store& Linker::store() const {
  return state_of(state_->store).owner();
}

void Linker::define(std::string_view module, std::string_view name, const Extern& definition) {
  state_->definitions.insert_or_assign({std::string{module}, std::string{name}},
                                       unwrap(state_of(state_->store), definition));
}

void Linker::define_instance(std::string_view module, const Instance& instance) {
  const detail::StoreState& state = state_of(state_->store);
  state.require_own(Access::handle(instance).store, "instance");
  const rt::Instance& source = internal::runtime_of(instance);
  for (const rt::Export& entry : source.module->exports) {
    define(module, entry.name, state.wrap(rt::external_of(source, entry.kind, entry.index)));
  }
}

void Linker::add_resolver(Resolver resolver) {
  if (!resolver) {
    throw UsageError{"a resolver needs a callable"};
  }
  state_->resolvers.push_back({std::move(resolver)});
}

void Linker::trap_unknown_imports() {
  state_->traps_unknown_imports = true;
}

Instance Linker::instantiate(const Module& module) {
  if (Access::state(Access::state(module)->engine()) != Access::state(store().engine())) {
    throw UsageError{"the module and the store belong to different engines"};
  }
  Module prepared = module;
  for (const internal::InstantiationHooks& hooks : state_->hooks) {
    if (hooks.prepare) {
      prepared = hooks.prepare(prepared);
    }
  }
  const Instance instance = link(*state_, prepared);
  for (const internal::InstantiationHooks& hooks : state_->hooks) {
    if (hooks.created) {
      hooks.created(instance);
    }
  }
  return instance;
}

Result<Instance> Linker::try_instantiate(const Module& module) {
  return attempt([&] { return instantiate(module); });
}

void internal::add_host(Linker& linker, std::optional<Module> module,
                        const std::function<void()>& add) {
  std::list<LinkerState::AddedResolver>& resolvers = Access::state(linker)->resolvers;
  const auto host = std::make_shared<LinkerState::Host>(LinkerState::Host{std::move(module)});
  const auto earlier = std::ssize(resolvers);
  const Result<> added = attempt(add);
  const auto first = std::next(resolvers.begin(), earlier);
  if (!added) {
    resolvers.erase(first, resolvers.end());
    added.failure().raise();
  }
  std::for_each(first, resolvers.end(), [&](auto& resolver) { resolver.host = host; });
}

void internal::add_hooks(Linker& linker, InstantiationHooks hooks) {
  Access::state(linker)->hooks.push_back(std::move(hooks));
}

}  // namespace backstop
