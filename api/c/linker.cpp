// The two ways to an instance, with imports by position or by name, and its exports.
#include "api/c/linker.h"

#include <fmt/core.h>

#include <optional>
#include <vector>

#include "api/c/trap.h"
#include "api/c/vectors.h"

namespace backstop::c {
namespace {

// Gives the instance that `link` makes. If that fails, the trap goes to `out` unless it is null.
template <typename Link>
wasm_instance_t* new_instance(const SharedStore& store, wasm_trap_t** out, const Link& link) {
  wasm_instance_t* instance = nullptr;
  wasm_trap_t* const trap = trapping(store, [&](const SharedStore& record) -> wasm_trap_t* {
    instance = publish<wasm_instance_t>(record, link());
    return nullptr;
  });
  if (out == nullptr) {
    wasm_trap_delete(trap);
  } else {
    *out = trap;
  }
  return instance;
}

// Not by name, since a module may import one name twice and be given two things.
Instance link_by_position(Store& store, const Module& module, std::span<wasm_extern_t*> given) {
  const std::vector<Import>& imports = module.imports();
  if (given.size() > imports.size()) {
    throw LinkError{
        fmt::format("{} imports were given, but the module has {}", given.size(), imports.size())};
  }
  Linker linker{store};
  linker.add_resolver([&](const Module& /*module*/, const Import& import) -> std::optional<Extern> {
    const auto position = static_cast<size_t>(&import - imports.data());
    if (position >= given.size() || given[position] == nullptr) {
      return std::nullopt;
    }
    return extern_at(given[position]);
  });
  return linker.instantiate(module);
}

}  // namespace

extern "C" {

wasm_instance_t* wasm_instance_new(wasm_store_t* store, const wasm_module_t* module,
                                   const wasm_extern_vec_t* imports, wasm_trap_t** trap) {
  return new_instance(store_if_any(store), trap, [&] {
    const Module kept = module_at(module);
    return link_by_position(store_at(store), kept, elements_of(imports));
  });
}

void wasm_instance_exports(const wasm_instance_t* instance, wasm_extern_vec_t* out) {
  deliver(out, [&] {
    const InStore<Instance> source = unpack<Instance>(instance);
    const Module module = source.object.module();
    return vector_from<wasm_extern_vec_t>(module.exports(), [&](const Export& entry) {
      return publish_extern(source.store, source.object.find(entry.name).value());
    });
  });
}

wasm_extern_t* backstop_instance_export(const wasm_instance_t* instance, const char* name) {
  return guarded([&] {
    const auto [store, object] = unpack<Instance>(instance);
    const std::optional<Extern> found = object.find(required_text(name, "name"));
    if (!found) {
      throw UsageError{fmt::format("the module has no export \"{}\"", printable(name))};
    }
    return publish_extern(store, *found);
  });
}

backstop_linker_t* backstop_linker_new(wasm_store_t* store) {
  return guarded([&] {
    const auto linker = std::make_shared<Linker>(store_at(store));
    return new backstop_linker_t{record_of(store), linker};
  });
}

void backstop_linker_delete(backstop_linker_t* linker) {
  delete linker;
}

bool backstop_linker_define(backstop_linker_t* linker, const char* module, const char* name,
                            const wasm_extern_t* definition) {
  return succeeds([&] {
    linker_at(linker).define(required_text(module, "module's name"), required_text(name, "name"),
                             extern_at(definition));
  });
}

bool backstop_linker_define_instance(backstop_linker_t* linker, const char* module,
                                     const wasm_instance_t* instance) {
  return succeeds([&] {
    linker_at(linker).define_instance(required_text(module, "module's name"),
                                      object_at<Instance>(instance));
  });
}

bool backstop_linker_trap_unknown_imports(backstop_linker_t* linker) {
  return succeeds([&] { linker_at(linker).trap_unknown_imports(); });
}

wasm_instance_t* backstop_linker_instantiate(backstop_linker_t* linker, const wasm_module_t* module,
                                             wasm_trap_t** trap) {
  const backstop_linker_t kept_linker = linker == nullptr ? backstop_linker_t{} : *linker;
  return new_instance(kept_linker.store, trap, [&] {
    const Module kept_module = module_at(module);
    return linker_at(linker).instantiate(kept_module);
  });
}

}  // extern "C"

}  // namespace backstop::c
