#include "emscripten/dylink/library.h"

#include <algorithm>
#include <array>
#include <utility>

#include "emscripten/program/guest.h"

namespace backstop::emscripten {
namespace {

// Symbols that the script defines as other names of an export.
constexpr auto aliases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"getTempRet0", "_emscripten_tempret_get"},
    {"setTempRet0", "_emscripten_tempret_set"},
    {"main", "__main_argc_argv"},
});

std::optional<Extern> find_export(const Instance& instance, std::string_view symbol) {
  if (std::optional<Extern> exported = instance.find(symbol)) {
    return exported;
  }
  const auto* const alias =
      std::ranges::find(aliases, symbol, &decltype(aliases)::value_type::first);
  return alias == aliases.end() ? std::nullopt : instance.find(alias->second);
}

}  // namespace

Library::Library(std::string library_name, const Module& loaded)
    : name(std::move(library_name)),
      module(loaded),
      section(read_dylink_section(internal::runtime_of(loaded))) {
  for (const rt::Import& import : internal::runtime_of(module).imports) {
    if (import.kind == rt::ExternalKind::function) {
      imported_functions.emplace(import.name, rt::FunctionIndex{import.index});
    }
  }
}

std::optional<Symbol> Library::find(std::string_view symbol) const {
  const std::optional<Extern> exported = instance ? find_export(*instance, symbol) : std::nullopt;
  if (!exported) {
    return std::nullopt;
  }
  if (const auto* function = std::get_if<Func>(&*exported)) {
    return *function;
  }
  // Data is exported as its offset from the module's base.
  if (const auto* global = std::get_if<Global>(&*exported)) {
    const uint64_t base =
        section.thread_local_exports.contains(symbol) ? thread_local_base : memory_base;
    const Value offset = global->get();
    if (offset.kind() == ValueKind::i32) {
      return base + static_cast<uint32_t>(offset.i32());
    }
    if (offset.kind() == ValueKind::i64) {
      return base + static_cast<uint64_t>(offset.i64());
    }
  }
  return std::nullopt;
}

std::optional<Func> Library::find_import(std::string_view symbol) const {
  const auto found = imported_functions.find(symbol);
  if (!instance || found == imported_functions.end()) {
    return std::nullopt;
  }
  return handle_of<Func>(*instance, &internal::runtime_of(*instance).function(found->second));
}

std::vector<Library*> Library::with_needed() {
  std::vector<Library*> all{this};
  for (size_t next = 0; next < all.size(); ++next) {
    for (Library* const library : all[next]->needed) {
      if (std::ranges::count(all, library) == 0) {
        all.push_back(library);
      }
    }
  }
  return all;
}

std::optional<Symbol> find_symbol(std::span<Library* const> scope, std::string_view symbol) {
  for (const Library* const library : scope) {
    if (std::optional<Symbol> found = library->find(symbol)) {
      return found;
    }
  }
  return std::nullopt;
}

Value address_value(const ValueType& type, uint64_t address) {
  return type == ValueType::i64 ? Value{address} : Value{static_cast<uint32_t>(address)};
}

}  // namespace backstop::emscripten
