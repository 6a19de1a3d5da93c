// The global offset table: the globals through which modules learn the addresses of symbols.
//
// A module imports one from GOT.mem for data, and from GOT.func for a function, whose address is
// its index in the table. As under Node, all modules share one global for each name, so a symbol
// has one address in the whole guest. It is 0 until a definition has been loaded.
#pragma once

#include <backstop/backstop.h>

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "emscripten/dylink/library.h"

namespace backstop::emscripten {

bool is_offset_table_module(std::string_view module);

class OffsetTable {
 public:
  // Nothing if the import's type is not that of an address.
  std::optional<Extern> entry_for(Store& store, const Import& import);

  // For an address that the loader decides, such as __heap_base.
  void define(const std::string& symbol, uint64_t address) { own_symbols_[symbol] = address; }
  // Fills each entry that has no address yet from the first of `libraries` that defines it.
  void fill(const Table& table, std::span<Library* const> libraries);
  // For a symbol whose address has changed.
  void refill(const Table& table, std::span<Library* const> libraries, std::string_view symbol);
  // Whether `fill` would leave it with an address.
  bool is_defined(std::span<Library* const> libraries, std::string_view symbol) const;

  // Notes the functions that a module has put into the table, so that each keeps one address.
  void note_functions(const Table& table, uint64_t first, uint64_t count);
  // A function gets a place in the table if it has none. Throws ResourceError.
  std::optional<uint64_t> find_address(const Table& table, std::span<Library* const> scope,
                                       std::string_view symbol);

 private:
  uint64_t address_of(const Table& table, const Symbol& symbol);
  std::optional<Symbol> find_other(std::span<Library* const> libraries,
                                   std::string_view symbol) const;

  std::map<std::string, Global, std::less<>> entries_;
  std::map<std::string, Global, std::less<>> empty_entries_;
  std::map<std::string, uint64_t, std::less<>> own_symbols_;
  std::unordered_map<const void*, uint64_t> function_addresses_;
};

}  // namespace backstop::emscripten
