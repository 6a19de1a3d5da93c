#include "emscripten/program/minified.h"

#include <algorithm>
#include <array>
#include <memory>
#include <set>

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

}  // namespace

bool looks_minified(const rt::Module& module) {
  const auto is_minified_import = [](const rt::Import& import) {
    return import.module == minified_module && import.name.size() <= max_minified_length;
  };
  const auto is_minified_export = [](const rt::Export& entry) {
    return entry.name.size() <= max_minified_length;
  };
  return !module.memories.empty() && !module.exports.empty() &&
         std::ranges::all_of(module.imports, is_minified_import) &&
         std::ranges::all_of(module.exports, is_minified_export);
}

std::optional<rt::Module> with_real_names(const rt::Module& module, const Script& script) {
  const auto imports = std::make_shared<const NameMap>(script.import_names());
  const auto exports = std::make_shared<const NameMap>(script.export_names());
  if (exports->empty()) {
    return std::nullopt;
  }
  rt::Module renamed = module;
  renamed.storage.insert(renamed.storage.end(), {imports, exports});
  for (rt::Import& import : renamed.imports) {
    const auto name = real_name(*imports, import.name, import.kind);
    if (!name) {
      return std::nullopt;
    }
    import.name = *name;
    import.module = module_of(*name);
  }
  rename_exports(renamed, *exports);
  return renamed;
}

}  // namespace backstop::emscripten
