#include "runtime/module/module_editor.h"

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
  return module_.types.append(function_type(params, results));
}

TagIndex ModuleEditor::add_tag(TypeIndex type) {
  return module_.tags.append({module_.types[type].get(), false});
}

GlobalIndex ModuleEditor::add_global(ValueType type) {
  return module_.globals.append({{type, true}, false, {{zero_constant(type.representation())}}});
}

FunctionIndex ModuleEditor::add_function_import(std::string module, std::string name,
                                                TypeIndex type) {
  Function function;
  function.type = module_.types[type].get();
  const FunctionIndex index = module_.functions.append(function);
  module_.imports.push_back(
      {keep(std::move(module)), keep(std::move(name)), ExternalKind::function, raw(index)});
  return index;
}

void ModuleEditor::add_export(std::string name, ExternalKind kind, uint32_t index) {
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
  const auto kept = std::make_shared<const std::vector<uint8_t>>(std::move(body));
  module_.storage.push_back(kept);

  Function& function = module_.functions[import];
  function.body = *kept;
  function.offset = CodeOffset{module_.end_offset};
  function.is_substitute = true;
  module_.end_offset += static_cast<uint32_t>(kept->size());
  module_.code_order.push_back(import);
  substituted_.push_back(import);
  remove_import(ExternalKind::function, raw(import));
}

void ModuleEditor::define(TagIndex import) {
  module_.tags[import].is_imported = false;
  remove_import(ExternalKind::tag, raw(import));
}

Module ModuleEditor::finish() && {
  validate_code(module_, substituted_);
  return std::move(module_);
}

std::string_view ModuleEditor::keep(std::string text) {
  const auto kept = std::make_shared<const std::string>(std::move(text));
  module_.storage.push_back(kept);
  return *kept;
}

void ModuleEditor::remove_import(ExternalKind kind, uint32_t index) {
  std::erase_if(module_.imports,
                [&](const Import& import) { return import.kind == kind && import.index == index; });
}

}  // namespace backstop::rt
