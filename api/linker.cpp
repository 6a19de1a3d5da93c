#include <backstop/linker.h>

#include <fmt/format.h>

#include <list>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "api/boundary.h"
#include "api/host.h"
#include "api/instantiation.h"
#include "api/internal.h"
#include "api/store_state.h"
#include "runtime/exec/import_matching.h"
#include "runtime/exec/instantiate.h"

namespace backstop {

struct detail::LinkerState {
  StoreId store;
  std::map<std::pair<std::string, std::string>, rt::External> definitions;
  // A list, since a host may add another while it resolves.
  std::list<std::unique_ptr<internal::Host>> hosts;
  bool traps_unknown_imports = false;
};

namespace {

using detail::Access;
using detail::LinkerState;
using detail::require_same_engine;
using internal::Host;
using internal::ImportIndex;

// Gives up the turn, so that the embedder's code can have another thread work for it.
class Pause {
 public:
  explicit Pause(const detail::StoreId& store) : store_(store) { end_turn(*store_.anchor); }
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;
  ~Pause() {
    if (store_.alive()) {
      take_over(*store_.anchor, detail::Purpose::resume);
    }
  }

 private:
  detail::StoreId store_;
};

class ResolverHost final : public Host {
 public:
  explicit ResolverHost(Resolver resolver) : resolver_(std::move(resolver)) {}

  Claim claim(const Module& /*module*/) const override { return Claim::shares; }

  std::optional<Extern> resolve(Store& store, const Module& module, ImportIndex index) override {
    const Pause pause{Access::id(store)};
    return resolver_(module, import_of(module, index));
  }

 private:
  Resolver resolver_;
};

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

// Null if every host is shared.
Host* choose_host(const LinkerState& linker, const Module& module) {
  Host* chosen = nullptr;
  Host::Claim strongest = Host::Claim::offers;
  for (const std::unique_ptr<Host>& host : linker.hosts) {
    if (const Host::Claim claim = host->claim(module); claim >= strongest) {
      chosen = host.get();
      strongest = claim;
    }
  }
  return chosen;
}

std::optional<rt::External> resolve(const LinkerState& linker, const Host* chosen,
                                    const Module& module, ImportIndex index) {
  const Import& import = import_of(module, index);
  if (const auto defined = linker.definitions.find({import.module, import.name});
      defined != linker.definitions.end()) {
    return defined->second;
  }
  for (const std::unique_ptr<Host>& host : linker.hosts) {
    if (host.get() != chosen && host->claim(module) != Host::Claim::shares) {
      continue;
    }
    if (const auto resolved = host->resolve(state_of(linker.store).owner(), module, index)) {
      return unwrap(state_of(linker.store), *resolved);
    }
  }
  const rt::Module& code = internal::runtime_of(module);
  const rt::Import& entry = code.imports[rt::raw(index)];
  if (linker.traps_unknown_imports && entry.kind == rt::ExternalKind::function) {
    const rt::DefinedType& type = *code.functions[rt::FunctionIndex{entry.index}].type;
    return &add_host_function(state_of(linker.store), rt::retain(type),
                              std::make_unique<UnknownImport>(entry));
  }
  return std::nullopt;
}

std::string explain(const Host* host, const Module& module, std::span<const ImportIndex> missing) {
  const std::string lines = host == nullptr ? "" : host->explain(module, missing);
  return lines.empty() ? "" : "\n" + lines;
}

struct Resolution {
  detail::Imports imports;
  // Those that nothing provides, whether or not they have stand-ins.
  std::vector<ImportIndex> missing;
};

// Either every missing import gets a stand-in or none does, so that a refusal names them all.
void add_stand_ins(const LinkerState& linker, Host& host, const Module& module,
                   Resolution& resolution) {
  detail::Imports imports = resolution.imports;
  for (const ImportIndex index : resolution.missing) {
    const std::optional<Func> stand_in =
        host.stand_in(state_of(linker.store).owner(), module, index);
    if (!stand_in) {
      return;
    }
    imports[rt::raw(index)] = unwrap(state_of(linker.store), *stand_in);
  }
  resolution.imports = std::move(imports);
}

Resolution resolve_all(const LinkerState& linker, Host* host, const Module& module) {
  state_of(linker.store).remember(module);
  Resolution resolution;
  while (resolution.imports.size() < module.imports().size()) {
    const ImportIndex index{resolution.imports.size()};
    if (!resolution.imports.emplace_back(resolve(linker, host, module, index))) {
      resolution.missing.push_back(index);
    }
  }
  if (host != nullptr) {
    add_stand_ins(linker, *host, module, resolution);
  }
  return resolution;
}

Instance link(const LinkerState& linker, Host* host, const Module& module,
              const Snapshot* snapshot) {
  const Resolution resolution = resolve_all(linker, host, module);
  const detail::StoreId store = linker.store;
  std::optional<Instance> instance;
  try {
    instance = detail::instantiate(store, module, resolution.imports, snapshot);
  } catch (const rt::LinkError& error) {
    throw LinkError{error.what() + explain(host, module, resolution.missing)};
  }
  if (host != nullptr) {
    host->adopt(*instance);
  }
  return *instance;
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
  internal::add_host(*this, std::make_unique<ResolverHost>(std::move(resolver)));
}

void Linker::trap_unknown_imports() {
  state_->traps_unknown_imports = true;
}

std::vector<Import> Linker::check(const Module& module) {
  require_same_engine(store(), module);
  const detail::Turn turn{state_->store};
  Host* const host = choose_host(*state_, module);
  const Module prepared = host == nullptr ? module : host->prepare(module);
  const Resolution resolution = resolve_all(*state_, host, prepared);
  try {
    rt::check_imports(internal::runtime_of(prepared), resolution.imports);
  } catch (const rt::LinkError& error) {
    throw LinkError{error.what() + explain(host, prepared, resolution.missing)};
  }
  std::vector<Import> missing;
  missing.reserve(resolution.missing.size());
  for (const ImportIndex index : resolution.missing) {
    missing.push_back(import_of(prepared, index));
  }
  return missing;
}

Instance Linker::instantiate(const Module& module) {
  require_same_engine(store(), module);
  const detail::Turn turn{state_->store};
  Host* const host = choose_host(*state_, module);
  return link(*state_, host, host == nullptr ? module : host->prepare(module), nullptr);
}

Instance Linker::restore(const Snapshot& snapshot) {
  require_same_engine(store(), snapshot.module());
  const detail::Turn turn{state_->store};
  return link(*state_, choose_host(*state_, snapshot.module()), snapshot.module(), &snapshot);
}

Result<Instance> Linker::try_instantiate(const Module& module) {
  return attempt([&] { return instantiate(module); });
}

void internal::add_host(Linker& linker, std::unique_ptr<Host> host) {
  Access::state(linker)->hosts.push_back(std::move(host));
}

}  // namespace backstop
