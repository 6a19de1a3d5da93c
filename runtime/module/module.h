// A decoded and validated module: plain data, immutable once shared.
//
// Whether an entity is imported does not follow from its index, since a derived module
// (module_editor.h) gives some imports a body and appends others. Spans and string views point
// into `storage`.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/module/indices.h"
#include "runtime/module/opcode.h"
#include "runtime/module/source_info.h"
#include "runtime/module/type_registry.h"
#include "runtime/module/types.h"

namespace backstop::rt {

using Bytes = std::span<const uint8_t>;

struct ConstantInstruction {
  Opcode opcode;
  uint32_t index = 0;  // Of a global, function or type.
  // A constant's bits, or in the first element the length of `array.new_fixed`.
  std::array<uint64_t, 2> bits{};
};
using ConstantExpression = std::vector<ConstantInstruction>;

enum class ExternalKind : uint8_t { function, table, memory, global, tag };

struct Import {
  std::string_view module;
  std::string_view name;
  ExternalKind kind;
  uint32_t index;  // In the index space of `kind`.
};

struct Export {
  std::string_view name;
  ExternalKind kind;
  uint32_t index;  // In the index space of `kind`.
};

struct Function {
  const DefinedType* type = nullptr;
  Bytes body;                  // Local declarations, then code. Empty for an import.
  CodeOffset offset{};         // Of the body's first byte.
  bool is_declared = false;    // `ref.func` may name it.
  bool is_substitute = false;  // Supplied by the host; backtraces hide its frames.

  // Found by validation.
  uint32_t local_count = 0;  // With the parameters.
  bool has_handlers = false;
  bool has_rethrows = false;
  bool has_tail_calls = false;
  bool calls_or_loops = false;
  bool may_throw = true;  // False only if no call of it, on any instance, can end in an exception.

  bool is_imported() const { return body.empty(); }
};

struct Table {
  TableType type;
  bool is_imported = false;
  ConstantExpression initializer;  // Empty for null.
};

struct Memory {
  MemoryType type;
  bool is_imported = false;
};

struct Global {
  GlobalType type;
  bool is_imported = false;
  ConstantExpression initializer;

  // Otherwise an instance has the value itself: it copies a constant that it imports, such as the
  // base of a side module's data. Only its owner may hold a reference.
  bool is_held_elsewhere() const {
    return is_imported && (type.is_mutable || type.type.is_reference());
  }
};

struct Tag {
  const DefinedType* type = nullptr;
  bool is_imported = false;
};

enum class SegmentMode : uint8_t { active, passive, declarative };

struct ElementSegment {
  SegmentMode mode = SegmentMode::passive;
  ValueType type;
  TableIndex table{};
  ConstantExpression offset;
  // At most one of these has entries.
  std::vector<FunctionIndex> functions;
  std::vector<ConstantExpression> expressions;
};

struct DataSegment {
  SegmentMode mode = SegmentMode::passive;
  MemoryIndex memory{};
  ConstantExpression offset;
  Bytes bytes;
};

struct CustomSection {
  std::string_view name;
  Bytes bytes;
};

// One subsection of the name section, sorted by index.
struct Name {
  uint32_t index;
  std::string_view text;
};
using NameMap = std::vector<Name>;

struct Names {
  NameMap functions;
  NameMap globals;
  NameMap tags;
};

struct Module {
  std::vector<std::shared_ptr<const void>> storage;
  uint32_t end_offset = 0;  // Past the binary and every substitute body.
  // Two modules with the same identity get the same code: it is the digest of the binary, then each
  // edit. Empty unless the module is to be cached.
  std::string identity;

  IndexVector<TypeIndex, TypeHandle> types;
  IndexVector<FunctionIndex, Function> functions;
  IndexVector<TableIndex, Table> tables;
  IndexVector<MemoryIndex, Memory> memories;
  IndexVector<GlobalIndex, Global> globals;
  IndexVector<TagIndex, Tag> tags;
  IndexVector<ElementIndex, ElementSegment> elements;
  IndexVector<DataIndex, DataSegment> data;
  std::vector<Import> imports;
  std::vector<Export> exports;
  std::optional<FunctionIndex> start;
  std::vector<CustomSection> custom_sections;
  bool has_data_count = false;  // Without that section, code may not name a data segment.
  CodeOffset code_section{};    // Where its contents begin. DWARF counts from there.

  std::shared_ptr<const SourceInfo> source;  // May be null.
  Names names;
  std::vector<uint32_t> export_order;     // Positions in `exports`, sorted by name.
  std::vector<FunctionIndex> code_order;  // The functions that have a body, sorted by offset.

  const Export* find_export(std::string_view name) const;

  // The function whose body holds `offset`.
  std::optional<FunctionIndex> function_at(CodeOffset offset) const;

  bool has_shared_memory() const;
  bool has_source_lines() const { return source && source->has_lines(); }

  // From the name section or `source`, unescaped; empty where there is none. Meant for reports.
  std::string_view function_name(FunctionIndex function) const;
  std::string_view global_name(GlobalIndex global) const;
  std::string_view tag_name(TagIndex tag) const;
};

}  // namespace backstop::rt
