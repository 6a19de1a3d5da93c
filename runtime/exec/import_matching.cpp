#include "runtime/exec/import_matching.h"

#include <fmt/core.h>

#include <string>
#include <variant>

#include "runtime/exec/instantiate.h"
#include "runtime/module/printable.h"

namespace backstop::rt {
namespace {

// Keeps the message in proportion to the module, whose imports may all share one long type.
constexpr size_t max_listed_imports = 1000;

struct FunctionType {
  const DefinedType* defined;
};
struct TagType {
  const DefinedType* defined;
};
using ExternalType = std::variant<FunctionType, TableType, MemoryType, GlobalType, TagType>;

ExternalType import_type(const Module& module, const Import& import) {
  switch (import.kind) {
    case ExternalKind::function:
      return FunctionType{module.functions[FunctionIndex{import.index}].type};
    case ExternalKind::table:
      return module.tables[TableIndex{import.index}].type;
    case ExternalKind::memory:
      return module.memories[MemoryIndex{import.index}].type;
    case ExternalKind::global:
      return module.globals[GlobalIndex{import.index}].type;
    case ExternalKind::tag:
      break;
  }
  return TagType{module.tags[TagIndex{import.index}].type};
}

// Memories and tables have their present size as their minimum.
struct CurrentType {
  ExternalType operator()(const FunctionInstance* function) const {
    return FunctionType{&function->type()};
  }
  ExternalType operator()(const TableInstance* table) const {
    TableType type = table->type;
    type.size.minimum = table->size;
    return type;
  }
  ExternalType operator()(const MemoryInstance* memory) const {
    MemoryType type = memory->type;
    type.pages.minimum = memory->size / page_size;
    return type;
  }
  ExternalType operator()(const GlobalInstance* global) const { return global->type; }
  ExternalType operator()(const TagInstance* tag) const { return TagType{tag->type}; }
};

struct Matches {
  bool operator()(const Limits& actual, const Limits& wanted) const {
    return actual.minimum >= wanted.minimum &&
           (!wanted.maximum || (actual.maximum && *actual.maximum <= *wanted.maximum));
  }
  bool operator()(const FunctionType& actual, const FunctionType& wanted) const {
    return is_subtype(*actual.defined, *wanted.defined);
  }
  bool operator()(const TableType& actual, const TableType& wanted) const {
    return actual.address_type == wanted.address_type &&
           actual.element_type == wanted.element_type && (*this)(actual.size, wanted.size);
  }
  bool operator()(const MemoryType& actual, const MemoryType& wanted) const {
    return actual.address_type == wanted.address_type && actual.is_shared == wanted.is_shared &&
           (*this)(actual.pages, wanted.pages);
  }
  bool operator()(const GlobalType& actual, const GlobalType& wanted) const {
    return actual.is_mutable == wanted.is_mutable &&
           (wanted.is_mutable ? actual.type == wanted.type : is_subtype(actual.type, wanted.type));
  }
  bool operator()(const TagType& actual, const TagType& wanted) const {
    return actual.defined == wanted.defined;
  }
  bool operator()(const auto& /*one_kind*/, const auto& /*another_kind*/) const { return false; }
};

struct Text {
  std::string operator()(const FunctionType& type) const { return to_string(*type.defined); }
  std::string operator()(const TagType& type) const {
    return fmt::format("(tag {})", to_string(*type.defined));
  }
  std::string operator()(const auto& type) const { return to_string(type); }
};

std::string describe_problem(const Import& import, const ExternalType& wanted,
                             const std::optional<External>& definition) {
  const std::string name = fmt::format("{}.{}", printable(import.module), printable(import.name));
  if (!definition) {
    return fmt::format("unknown import {}: {}", name, std::visit(Text{}, wanted));
  }
  return fmt::format("incompatible import type for {}: expected {}, found {}", name,
                     std::visit(Text{}, wanted),
                     std::visit(Text{}, std::visit(CurrentType{}, *definition)));
}

}  // namespace

void check_imports(const Module& module, std::span<const std::optional<External>> definitions) {
  std::string message;
  size_t problems = 0;
  for (size_t position = 0; position < module.imports.size(); ++position) {
    const Import& import = module.imports[position];
    const std::optional<External>& definition = definitions[position];
    const ExternalType wanted = import_type(module, import);
    if (definition && std::visit(Matches{}, std::visit(CurrentType{}, *definition), wanted)) {
      continue;
    }
    if (++problems <= max_listed_imports) {
      message += message.empty() ? "" : "\n";
      message += describe_problem(import, wanted, definition);
    }
  }
  if (problems > max_listed_imports) {
    message += fmt::format("\nand {} more", problems - max_listed_imports);
  }
  if (problems != 0) {
    throw LinkError{message};
  }
}

}  // namespace backstop::rt
