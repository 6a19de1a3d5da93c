#include "emscripten/dylink/offset_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/access.h"

namespace backstop::emscripten {
namespace {

const void* identity_of(const Func& function) {
  return detail::Access::handle(function).object;
}

}  // namespace

bool is_offset_table_module(std::string_view module) {
  return module == "GOT.mem" || module == "GOT.func";
}

std::optional<Extern> OffsetTable::entry_for(Store& store, const Import& import) {
  if (const auto known = entries_.find(import.name); known != entries_.end()) {
    return known->second;
  }
  const auto* const type = std::get_if<GlobalType>(&import.type);
  if (type == nullptr || (type->value != ValueType::i32 && type->value != ValueType::i64)) {
    return std::nullopt;
  }
  const Global entry{store, {type->value, true}, address_value(type->value, 0)};
  entries_.emplace(import.name, entry);
  empty_entries_.emplace(import.name, entry);
  return entry;
}

void OffsetTable::fill(const Table& table, std::span<Library* const> libraries) {
  for (auto entry = empty_entries_.begin(); entry != empty_entries_.end();) {
    const auto& [symbol, global] = *entry;
    std::optional<uint64_t> address = find_address(table, libraries, symbol);
    if (const std::optional<Symbol> other =
            address ? std::nullopt : find_other(libraries, symbol)) {
      address = address_of(table, *other);
    }
    if (address) {
      global.set(address_value(global.type().value, *address));
    }
    entry = address ? empty_entries_.erase(entry) : std::next(entry);
  }
}

void OffsetTable::refill(const Table& table, std::span<Library* const> libraries,
                         std::string_view symbol) {
  const auto entry = entries_.find(symbol);
  if (const auto address =
          entry == entries_.end() ? std::nullopt : find_address(table, libraries, symbol)) {
    entry->second.set(address_value(entry->second.type().value, *address));
  }
}

bool OffsetTable::is_defined(std::span<Library* const> libraries, std::string_view symbol) const {
  return !empty_entries_.contains(symbol) || find_symbol(libraries, symbol) ||
         find_other(libraries, symbol);
}

// For a symbol that no module exports: the loader's own, or a function of the host.
std::optional<Symbol> OffsetTable::find_other(std::span<Library* const> libraries,
                                              std::string_view symbol) const {
  if (const auto own = own_symbols_.find(symbol); own != own_symbols_.end()) {
    return own->second;
  }
  for (const Library* const library : libraries) {
    const std::optional<Func> function = library->find_import(symbol);
    if (function && !library->section.weak_imports.contains(symbol)) {
      return *function;
    }
  }
  return std::nullopt;
}

void OffsetTable::note_functions(const Table& table, uint64_t first, uint64_t count) {
  for (uint64_t index = first; index < std::min(first + count, table.size()); ++index) {
    if (const Ref entry = table.get(index); !entry.is_null()) {
      function_addresses_.try_emplace(identity_of(entry.as_func()), index);
    }
  }
}

std::optional<uint64_t> OffsetTable::find_address(const Table& table,
                                                  std::span<Library* const> scope,
                                                  std::string_view symbol) {
  // Where an export passes 64-bit integers in halves, the table holds the original.
  const std::string original = fmt::format("orig${}", symbol);
  for (const Library* const library : scope) {
    if (const std::optional<Symbol> found = library->find(symbol)) {
      return address_of(table, library->find(original).value_or(*found));
    }
  }
  return std::nullopt;
}

uint64_t OffsetTable::address_of(const Table& table, const Symbol& symbol) {
  const auto* const function = std::get_if<Func>(&symbol);
  if (function == nullptr) {
    return std::get<uint64_t>(symbol);
  }
  if (const auto known = function_addresses_.find(identity_of(*function));
      known != function_addresses_.end()) {
    return known->second;
  }
  const std::optional<uint64_t> index = table.grow(1, Ref{*function});
  if (!index) {
    throw ResourceError{"the table has no room for the address of another function"};
  }
  function_addresses_.emplace(identity_of(*function), *index);
  return *index;
}

}  // namespace backstop::emscripten
