#include "runtime/module/module_editor.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "runtime/module/code_validation.h"

namespace backstop::rt {
namespace {

Opcode zero_constant(Representation representation) {
  constexpr std::array by_representation{Opcode::i32_const, Opcode::i64_const,  Opcode::f32_const,
                                         Opcode::f64_const, Opcode::v128_const, Opcode::ref_null};
  return by_representation[raw(representation)];
}

}  // namespace

TypeIndex ModuleEditor::add_type(std::span<const ValueType> params,
                                 std::span<const ValueType> results) {
  const TypeIndex type = module_.types.append(function_type(params, results));
  add_to_identity("type", raw(type), to_string(*module_.types[type]));
  return type;
}

TagIndex ModuleEditor::add_tag(TypeIndex type) {
  add_to_identity("tag", raw(type));
  return module_.tags.append({module_.types[type].get(), false});
}

GlobalIndex ModuleEditor::add_global(ValueType type) {
  add_to_identity("global", 0, to_string(type));
  return module_.globals.append({{type, true}, false, {{zero_constant(type.representation())}}});
}

FunctionIndex ModuleEditor::add_function_import(std::string module, std::string name,
                                                TypeIndex type) {
  add_to_identity("function import", raw(type));
  Function function;
  function.type = module_.types[type].get();
  const FunctionIndex index = module_.functions.append(function);
  add_import(std::move(module), std::move(name), ExternalKind::function, raw(index));
  return index;
}

FunctionIndex ModuleEditor::move_import(size_t position) {
  Import& import = module_.imports[position];
  add_to_identity("move import", import.index);
  Function function;
  function.type = module_.functions[FunctionIndex{import.index}].type;
  const FunctionIndex index = module_.functions.append(function);
  import.index = raw(index);
  return index;
}

TableIndex ModuleEditor::add_table_import(std::string module, std::string name) {
  add_to_identity("table import", 0);
  const TableIndex index = module_.tables.append({{}, true, {}});
  add_import(std::move(module), std::move(name), ExternalKind::table, raw(index));
  return index;
}

TagIndex ModuleEditor::add_tag_import(std::string module, std::string name, TypeIndex type) {
  add_to_identity("tag import", raw(type));
  const TagIndex index = module_.tags.append({module_.types[type].get(), true});
  add_import(std::move(module), std::move(name), ExternalKind::tag, raw(index));
  return index;
}

GlobalIndex ModuleEditor::add_global_import(std::string module, std::string name, ValueType type) {
  add_to_identity("global import", 0, to_string(type));
  const GlobalIndex index = module_.globals.append({{type, true}, true, {}});
  add_import(std::move(module), std::move(name), ExternalKind::global, raw(index));
  return index;
}

void ModuleEditor::add_export(std::string name, ExternalKind kind, uint32_t index) {
  add_to_identity("export", index, std::to_string(raw(kind)));
  const std::string_view kept = keep(std::move(name));
  const auto name_at = [this](uint32_t position) { return module_.exports[position].name; };
  module_.export_order.insert(std::ranges::upper_bound(module_.export_order, kept, {}, name_at),
                              static_cast<uint32_t>(module_.exports.size()));
  module_.exports.push_back({kept, kind, index});
  if (kind == ExternalKind::function) {
    module_.functions[FunctionIndex{index}].is_declared = true;
  }
}

void ModuleEditor::substitute(FunctionIndex import, std::vector<uint8_t> body) {
  add_to_identity("body", raw(import), std::string{body.begin(), body.end()});
  const auto kept = std::make_shared<const std::vector<uint8_t>>(std::move(body));
  module_.storage.push_back(kept);

  Function& function = module_.functions[import];
  function.body = *kept;
  function.offset = CodeOffset{module_.end_offset};
  function.is_substitute = true;
  module_.end_offset += static_cast<uint32_t>(kept->size());
  module_.code_order.push_back(import);
  substituted_.push_back(import);
}

void ModuleEditor::define(TagIndex import) {
  add_to_identity("define", raw(import));
  module_.tags[import].is_imported = false;
}

void ModuleEditor::let_grow(TableIndex table) {
  add_to_identity("let grow", raw(table));
  module_.tables[table].type.size.maximum.reset();
}

Module ModuleEditor::finish() && {
  std::erase_if(module_.imports, [this](const Import& import) { return is_defined(import); });
  validate_code(module_, substituted_);
  return std::move(module_);
}

void ModuleEditor::add_to_identity(std::string_view edit, uint32_t number,
                                   std::string_view detail) {
  if (!module_.identity.empty()) {
    module_.identity += fmt::format("{} {} {} {}", edit, number, detail.size(), detail);
  }
}

std::string_view ModuleEditor::keep(std::string text) {
  const auto kept = std::make_shared<const std::string>(std::move(text));
  module_.storage.push_back(kept);
  return *kept;
}

void ModuleEditor::add_import(std::string module, std::string name, ExternalKind kind,
                              uint32_t index) {
  module_.imports.push_back({keep(std::move(module)), keep(std::move(name)), kind, index});
}

bool ModuleEditor::is_defined(const Import& import) const {
  if (import.kind == ExternalKind::tag) {
    return !module_.tags[TagIndex{import.index}].is_imported;
  }
  return import.kind == ExternalKind::function &&
         !module_.functions[FunctionIndex{import.index}].is_imported();
}

}  // namespace backstop::rt
