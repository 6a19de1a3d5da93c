// One module of a dynamically linked guest: its main module, or a side module.
#pragma once

#include <backstop/backstop.h>

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "emscripten/dylink/section.h"

namespace backstop::emscripten {

// A function, or the address of data.
using Symbol = std::variant<Func, uint64_t>;

struct Library {
  // Throws InvalidModule.
  Library(std::string library_name, const Module& loaded);

  // Nothing before it has an instance.
  std::optional<Symbol> find(std::string_view symbol) const;
  // The function that it imports under that name, be it the host's.
  std::optional<Func> find_import(std::string_view symbol) const;
  // Itself and all that it needs, breadth first.
  std::vector<Library*> with_needed();

  // A path in the guest, or the name of a file beside the program.
  std::string name;
  Module module;
  DylinkSection section;
  std::map<std::string_view, rt::FunctionIndex> imported_functions;

  uint64_t memory_base = 0;
  uint64_t table_base = 0;
  uint64_t thread_local_base = 0;
  std::vector<Library*> needed;
  std::optional<Instance> instance;
  // Every other library sees its symbols, and not only those that need it.
  bool is_global = false;
};

// The definition in the first library of `scope` that has one.
std::optional<Symbol> find_symbol(std::span<Library* const> scope, std::string_view symbol);

// A value of the guest's pointer type, for a global of that type.
Value address_value(const ValueType& type, uint64_t address);

}  // namespace backstop::emscripten
