#include "emscripten/program/minified.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <memory>
#include <set>

#include "emscripten/closure/recovery.h"
#include "emscripten/program/abi.h"

namespace backstop::emscripten {
namespace {

// Three characters name over a hundred thousand symbols.
constexpr size_t max_minified_length = 3;

constexpr auto wasi_prefixes = std::to_array<std::string_view>(
    {"args_", "clock_res_get", "clock_time_get", "environ_", "fd_", "path_", "poll_oneoff", "proc_",
     "random_get", "sched_yield", "sock_"});

std::string_view module_of(std::string_view name) {
  const bool is_wasi = std::ranges::any_of(
      wasi_prefixes, [name](std::string_view prefix) { return name.starts_with(prefix); });
  return is_wasi ? wasi_module : env_module;
}

// The script keeps these in variables of its own naming.
std::optional<std::string_view> name_by_kind(rt::ExternalKind kind) {
  switch (kind) {
    case rt::ExternalKind::memory:
      return "memory";
    case rt::ExternalKind::table:
      return "__indirect_function_table";
    default:
      return std::nullopt;
  }
}

std::optional<std::string_view> real_name(const NameMap& names, std::string_view name,
                                          rt::ExternalKind kind) {
  if (const auto fixed = name_by_kind(kind)) {
    return fixed;
  }
  const auto entry = names.find(name);
  if (entry == names.end()) {
    return std::nullopt;
  }
  return entry->second;
}

void rename_exports(rt::Module& module, const NameMap& names) {
  std::set<std::string_view> taken;
  for (const rt::Export& entry : module.exports) {
    taken.insert(entry.name);
  }
  for (rt::Export& entry : module.exports) {
    const auto name = real_name(names, entry.name, entry.kind);
    if (name && taken.insert(*name).second) {
      entry.name = *name;
    }
  }
  std::ranges::sort(module.export_order, {},
                    [&module](uint32_t position) { return module.exports[position].name; });
}

struct RealNames {
  NameMap imports;
  NameMap exports;
};

// The host would go on without some of these, and the guest would misbehave.
bool can_start(const rt::Module& module, const NameMap& exports) {
  constexpr auto for_threads = std::to_array<std::string_view>(
      {"_emscripten_thread_init", "_emscripten_tls_init", "pthread_self", "_emscripten_thread_exit",
       "_emscripten_thread_free_data", "_emscripten_check_mailbox"});
  const auto is_known = [&exports](std::string_view name) {
    return std::ranges::count(exports, name, &NameMap::value_type::second) > 0;
  };
  return is_known("__wasm_call_ctors") &&
         (!module.has_shared_memory() || std::ranges::all_of(for_threads, is_known));
}

std::optional<RealNames> names_despite_closure(const rt::Module& module, const Script& script) {
  std::vector<closure::Symbol> imports;
  imports.reserve(module.imports.size());
  for (const rt::Import& import : module.imports) {
    imports.push_back({import.name, signature_of(module, import)});
  }
  std::vector<closure::Symbol> exports;
  for (const rt::Export& entry : module.exports) {
    exports.push_back({entry.name, {}});
    if (entry.kind == rt::ExternalKind::function) {
      exports.back().signature =
          signature_of(*module.functions[rt::FunctionIndex{entry.index}].type);
    }
  }
  // The fingerprints do not know 64-bit pointers.
  std::optional<closure::Names> names =
      is_wasm32(module) ? closure::recover_names(script.text(), imports, exports) : std::nullopt;
  if (!names || !can_start(module, names->exports)) {
    return std::nullopt;
  }
  // No host has such a name, and the registry of imports explains it.
  for (const closure::Symbol& symbol : imports) {
    if (!symbol.signature.empty()) {
      names->imports.emplace(symbol.key, fmt::format("<{}>", symbol.key));
    }
  }
  return RealNames{std::move(names->imports), std::move(names->exports)};
}

std::optional<RealNames> names_in(const Script& script, const rt::Module& module) {
  RealNames names{script.import_names(), script.export_names()};
  return names.exports.empty() ? names_despite_closure(module, script) : std::move(names);
}

}  // namespace

bool looks_minified(const rt::Module& module) {
  const auto is_minified_import = [](const rt::Import& import) {
    // Releases before 2.0 leave the names of the memory and the table.
    return import.module == minified_module &&
           (import.name.size() <= max_minified_length || name_by_kind(import.kind));
  };
  const auto is_minified_export = [](const rt::Export& entry) {
    return entry.name.size() <= max_minified_length;
  };
  return !module.memories.empty() && !module.exports.empty() &&
         std::ranges::all_of(module.imports, is_minified_import) &&
         std::ranges::all_of(module.exports, is_minified_export);
}

std::optional<rt::Module> with_real_names(const rt::Module& module, const Script& script) {
  std::optional<RealNames> found = names_in(script, module);
  if (!found) {
    return std::nullopt;
  }
  const auto names = std::make_shared<const RealNames>(std::move(*found));
  rt::Module renamed = module;
  renamed.storage.push_back(names);
  for (rt::Import& import : renamed.imports) {
    const auto name = real_name(names->imports, import.name, import.kind);
    if (!name) {
      return std::nullopt;
    }
    import.name = *name;
    import.module = module_of(*name);
  }
  rename_exports(renamed, names->exports);
  return renamed;
}

}  // namespace backstop::emscripten
