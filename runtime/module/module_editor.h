// Derives a module in which some imports have Wasm bodies.
//
// Every index and code offset of the original keeps its meaning: new entities go at the end of
// their index space, where the original's code, validated before they existed, cannot name them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "runtime/module/module.h"

namespace backstop::rt {

class ModuleEditor {
 public:
  explicit ModuleEditor(const Module& original) : module_(original) {}

  const Module& module() const { return module_; }

  TypeIndex add_type(std::span<const ValueType> params, std::span<const ValueType> results);
  TagIndex add_tag(TypeIndex type);
  // Mutable, and initially zero or null.
  GlobalIndex add_global(ValueType type);
  // Stays an import unless it is given a body.
  FunctionIndex add_function_import(std::string module, std::string name, TypeIndex type);
  // Gives the imported function at that position a new index, so that the old can get a body.
  FunctionIndex move_import(size_t position);
  // Of functions, and of any size.
  TableIndex add_table_import(std::string module, std::string name);
  TagIndex add_tag_import(std::string module, std::string name, TypeIndex type);
  // Mutable.
  GlobalIndex add_global_import(std::string module, std::string name, ValueType type);
  void add_export(std::string name, ExternalKind kind, uint32_t index);

  // The import goes in `finish`. `body` is as in the code section: local declarations, then code.
  void substitute(FunctionIndex import, std::vector<uint8_t> body);
  // Turns an imported tag into one that the module defines.
  void define(TagIndex import);
  // Takes away the maximum of a table that the module defines.
  void let_grow(TableIndex table);

  // Validates the new bodies. Throws ModuleError.
  Module finish() &&;

 private:
  void add_to_identity(std::string_view edit, uint32_t number, std::string_view detail = {});
  std::string_view keep(std::string text);
  void add_import(std::string module, std::string name, ExternalKind kind, uint32_t index);
  bool is_defined(const Import& import) const;

  Module module_;
  std::vector<FunctionIndex> substituted_;
};

}  // namespace backstop::rt
