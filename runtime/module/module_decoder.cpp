#include "runtime/module/module_decoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "runtime/module/binary_reader.h"
#include "runtime/module/code_validation.h"
#include "runtime/module/function_decoder.h"
#include "runtime/module/limits.h"
#include "runtime/module/name_section.h"
#include "runtime/module/rejection.h"
#include "runtime/module/type_reader.h"
#include "runtime/module/type_section.h"
#include "runtime/module/unsupported.h"

namespace backstop::rt {
namespace {

// The bits of a segment's first number.
constexpr uint32_t passive_flag = 0x01;
constexpr uint32_t explicit_index_flag = 0x02;  // With passive_flag: a declarative segment.
constexpr uint32_t expressions_flag = 0x04;

// Reads everything but the instructions of function bodies.
class SectionDecoder {
 public:
  explicit SectionDecoder(Module& module) : module_(module), expressions_(module) {}

  void decode(Bytes binary);

 private:
  struct Section {
    std::string_view name;
    uint8_t rank;  // Sections must come in this order; a custom one may stand anywhere.
    void (SectionDecoder::*read)();
  };
  static constexpr size_t section_count = 14;
  static const std::array<Section, section_count> sections;  // By id.

  void read_section(BinaryReader& file);
  void check_counts_agree() const;

  void read_custom();
  void read_types() { read_type_section(reader_, module_); }
  void read_imports();
  void read_functions();
  void read_tables();
  void read_memories();
  void read_tags();
  void read_globals();
  void read_exports();
  void read_start();
  void read_elements();
  void read_data_count() { data_count_ = reader_.read_u32(); }
  void read_code();
  void read_data();

  uint32_t read_imported_entity(ExternalKind kind);
  FunctionIndex read_function();
  Table read_table();
  Export read_export();
  ElementSegment read_element_segment();
  ValueType read_element_type(uint32_t flags);
  DataSegment read_data_segment();
  ExternalKind read_external_kind(const char* use);
  FunctionIndex read_declared_function();
  ConstantExpression read_expression(ValueType type);

  Module& module_;
  FunctionDecoder expressions_;
  BinaryReader reader_;  // Of the current section.
  std::string_view place_;
  uint8_t last_rank_ = 0;
  std::optional<uint32_t> data_count_;
  bool has_code_ = false;
};

const std::array<SectionDecoder::Section, SectionDecoder::section_count> SectionDecoder::sections{{
    {"a custom section", 0, &SectionDecoder::read_custom},
    {"the type section", 1, &SectionDecoder::read_types},
    {"the import section", 2, &SectionDecoder::read_imports},
    {"the function section", 3, &SectionDecoder::read_functions},
    {"the table section", 4, &SectionDecoder::read_tables},
    {"the memory section", 5, &SectionDecoder::read_memories},
    {"the global section", 7, &SectionDecoder::read_globals},
    {"the export section", 8, &SectionDecoder::read_exports},
    {"the start section", 9, &SectionDecoder::read_start},
    {"the element section", 10, &SectionDecoder::read_elements},
    {"the code section", 12, &SectionDecoder::read_code},
    {"the data section", 13, &SectionDecoder::read_data},
    {"the data count section", 11, &SectionDecoder::read_data_count},
    {"the tag section", 6, &SectionDecoder::read_tags},
}};

void SectionDecoder::decode(Bytes binary) {
  BinaryReader file{binary.subspan(preamble_size), CodeOffset{preamble_size}};
  try {
    while (!file.at_end()) {
      read_section(file);
    }
    place_ = "the list of sections";
    check_counts_agree();
  } catch (const Rejection& rejection) {
    throw rejection.at(reader_.offset(), place_);
  }
  module_.has_data_count = data_count_.has_value();
}

void SectionDecoder::read_section(BinaryReader& file) {
  place_ = "the list of sections";
  reader_ = file;
  const uint8_t id = file.read_byte();
  if (id >= sections.size()) {
    reject_malformed("malformed section id {}", id);
  }
  const Section& section = sections[id];
  place_ = section.name;
  if (section.rank != 0 && section.rank <= std::exchange(last_rank_, section.rank)) {
    reject_malformed("the section is repeated or out of order");
  }

  if (file.ends_within_number()) {
    reject_malformed("the file is cut off");
  }
  const uint32_t size = file.read_u32();
  if (size > file.remaining()) {
    reject_malformed("the file is cut off: the section has {} bytes, but only {} remain", size,
                     file.remaining());
  }
  const CodeOffset start = file.offset();
  reader_ = {file.read_bytes(size), start};
  (this->*section.read)();
  if (!reader_.at_end()) {
    reject_malformed("section size mismatch: {} bytes are left over", reader_.remaining());
  }
}

void SectionDecoder::check_counts_agree() const {
  if (!has_code_ && !module_.code_order.empty()) {
    reject_malformed("there are functions but no code section; the file may be cut off");
  }
  if (data_count_ && *data_count_ != module_.data.size()) {
    reject_malformed("data count and data section have inconsistent lengths");
  }
}

void SectionDecoder::read_custom() {
  check_limit(module_.custom_sections.size() + 1, limits::custom_sections, "custom sections");
  const std::string_view name = reader_.read_name();
  const Bytes contents = reader_.read_bytes(reader_.remaining());
  module_.custom_sections.push_back({name, contents});
  if (name == "name") {
    module_.names = read_name_section(contents);
  }
}

void SectionDecoder::read_imports() {
  for (uint32_t left = reader_.read_count(limits::imports, "imports"); left > 0; --left) {
    const std::string_view module = reader_.read_name();
    const std::string_view name = reader_.read_name();
    constexpr uint8_t first_compact_code = 0x7E;
    if (name.empty() && (reader_.peek() & ~1) == first_compact_code) {
      reject_unsupported("compact imports");
    }
    const ExternalKind kind = read_external_kind("import");
    module_.imports.push_back({module, name, kind, read_imported_entity(kind)});
  }
  check_limit(module_.tables.size(), limits::tables, "tables");
  check_limit(module_.memories.size(), limits::memories, "memories");
}

uint32_t SectionDecoder::read_imported_entity(ExternalKind kind) {
  switch (kind) {
    case ExternalKind::function:
      return raw(read_function());
    case ExternalKind::table:
      return raw(module_.tables.append({read_table_type(reader_, module_), true, {}}));
    case ExternalKind::memory:
      return raw(module_.memories.append({read_memory_type(reader_), true}));
    case ExternalKind::global:
      return raw(module_.globals.append({read_global_type(reader_, module_), true, {}}));
    case ExternalKind::tag:
      return raw(module_.tags.append({&read_tag_type(reader_, module_), true}));
  }
  return 0;
}

FunctionIndex SectionDecoder::read_function() {
  Function function;
  function.type = &checked_type(module_, reader_.read_u32(), TypeKind::function);
  return module_.functions.append(function);
}

void SectionDecoder::read_functions() {
  const uint32_t imported = module_.functions.size();
  const uint32_t count = reader_.read_count(limits::functions, "functions", imported);
  module_.functions.reserve(imported + count);
  module_.code_order.resize(count);
  std::ranges::generate(module_.code_order, [this] { return read_function(); });
}

void SectionDecoder::read_tables() {
  const uint32_t count = reader_.read_count(limits::tables, "tables", module_.tables.size());
  for (uint32_t left = count; left > 0; --left) {
    module_.tables.append(read_table());
  }
}

Table SectionDecoder::read_table() {
  constexpr uint8_t initializer_code = 0x40;
  const bool has_initializer = reader_.accept(initializer_code);
  if (has_initializer && !reader_.accept(0)) {
    reject_malformed("zero byte expected");
  }
  Table table{read_table_type(reader_, module_), false, {}};
  if (has_initializer) {
    table.initializer = read_expression(table.type.element_type);
  } else if (!table.type.element_type.is_defaultable()) {
    reject_invalid("type mismatch: a table of non-null references needs an initial value");
  }
  return table;
}

void SectionDecoder::read_memories() {
  const uint32_t count = reader_.read_count(limits::memories, "memories", module_.memories.size());
  for (uint32_t left = count; left > 0; --left) {
    module_.memories.append({read_memory_type(reader_), false});
  }
}

void SectionDecoder::read_tags() {
  const uint32_t count = reader_.read_count(limits::tags, "tags", module_.tags.size());
  for (uint32_t left = count; left > 0; --left) {
    module_.tags.append({&read_tag_type(reader_, module_), false});
  }
}

void SectionDecoder::read_globals() {
  const uint32_t count = reader_.read_count(limits::globals, "globals", module_.globals.size());
  for (uint32_t left = count; left > 0; --left) {
    const GlobalType type = read_global_type(reader_, module_);
    module_.globals.append({type, false, read_expression(type.type)});
  }
}

void SectionDecoder::read_exports() {
  module_.exports.resize(reader_.read_count(limits::exports, "exports"));
  std::ranges::generate(module_.exports, [this] { return read_export(); });

  std::vector<uint32_t>& order = module_.export_order;
  order.resize(module_.exports.size());
  std::iota(order.begin(), order.end(), 0);
  const auto name_at = [this](uint32_t position) { return module_.exports[position].name; };
  std::ranges::sort(order, {}, name_at);
  if (const auto twin = std::ranges::adjacent_find(order, {}, name_at); twin != order.end()) {
    reject_invalid("duplicate export name {:?}", name_at(*twin));
  }
}

Export SectionDecoder::read_export() {
  const std::string_view name = reader_.read_name();
  const ExternalKind kind = read_external_kind("export");
  if (kind == ExternalKind::function) {
    return {name, kind, raw(read_declared_function())};
  }
  const uint32_t index = reader_.read_u32();
  if (kind == ExternalKind::table) {
    checked_entry(module_.tables, index, "table");
  } else if (kind == ExternalKind::memory) {
    checked_entry(module_.memories, index, "memory");
  } else if (kind == ExternalKind::global) {
    checked_entry(module_.globals, index, "global");
  } else {
    checked_entry(module_.tags, index, "tag");
  }
  return {name, kind, index};
}

void SectionDecoder::read_start() {
  const uint32_t index = reader_.read_u32();
  const DefinedType& type = *checked_entry(module_.functions, index, "function").type;
  if (!type.params.empty() || !type.results.empty()) {
    reject_invalid("start function must have no parameters or results, but is {}", to_string(type));
  }
  module_.start = FunctionIndex{index};
}

void SectionDecoder::read_elements() {
  for (uint32_t left = reader_.read_count(limits::segments, "element segments"); left > 0; --left) {
    module_.elements.append(read_element_segment());
  }
}

ElementSegment SectionDecoder::read_element_segment() {
  const uint32_t flags = reader_.read_u32();
  if (flags > (passive_flag | explicit_index_flag | expressions_flag)) {
    reject_malformed("malformed elements segment kind {}", flags);
  }
  const bool has_index = (flags & explicit_index_flag) != 0;

  ElementSegment segment;
  if ((flags & passive_flag) != 0) {
    segment.mode = has_index ? SegmentMode::declarative : SegmentMode::passive;
    segment.type = read_element_type(flags);
  } else {
    segment.mode = SegmentMode::active;
    segment.table = TableIndex{has_index ? reader_.read_u32() : 0};
    const TableType& table = checked_entry(module_.tables, raw(segment.table), "table").type;
    segment.offset = read_expression(table.address_type);
    segment.type = read_element_type(flags);
    check_elements_fit(segment.type, table.element_type);
  }

  const uint32_t count = reader_.read_count(limits::table_elements, "elements in a segment");
  for (uint32_t left = count; left > 0; --left) {
    if ((flags & expressions_flag) != 0) {
      segment.expressions.push_back(read_expression(segment.type));
    } else {
      segment.functions.push_back(read_declared_function());
    }
  }
  return segment;
}

ValueType SectionDecoder::read_element_type(uint32_t flags) {
  const bool is_stated = (flags & (passive_flag | explicit_index_flag)) != 0;
  if ((flags & expressions_flag) != 0) {
    return is_stated ? read_reference_type(reader_, module_) : funcref_type;
  }
  if (is_stated && !reader_.accept(0)) {
    reject_malformed("malformed element kind {:#04x}", reader_.peek());
  }
  return ValueType::reference(AbstractType::func, false);
}

void SectionDecoder::read_code() {
  has_code_ = true;
  module_.code_section = reader_.offset();
  if (reader_.read_u32() != module_.code_order.size()) {
    reject_malformed("function and code section have inconsistent lengths");
  }
  for (const FunctionIndex index : module_.code_order) {
    const uint32_t size = reader_.read_u32();
    if (size == 0) {
      reject_malformed("unexpected end: function {} has an empty body", raw(index));
    }
    Function& function = module_.functions[index];
    function.offset = reader_.offset();
    function.body = reader_.read_bytes(size);
    check_limit(size, limits::function_bytes, "bytes in a function");
  }
}

void SectionDecoder::read_data() {
  for (uint32_t left = reader_.read_count(limits::segments, "data segments"); left > 0; --left) {
    module_.data.append(read_data_segment());
  }
}

DataSegment SectionDecoder::read_data_segment() {
  const uint32_t flags = reader_.read_u32();
  if (flags > explicit_index_flag) {
    reject_malformed("malformed data segment kind {}", flags);
  }
  DataSegment segment;
  if (flags != passive_flag) {
    segment.mode = SegmentMode::active;
    segment.memory = MemoryIndex{flags == explicit_index_flag ? reader_.read_u32() : 0};
    const Memory& memory = checked_entry(module_.memories, raw(segment.memory), "memory");
    segment.offset = read_expression(memory.type.address_type);
  }
  segment.bytes = reader_.read_sized();
  return segment;
}

ExternalKind SectionDecoder::read_external_kind(const char* use) {
  const uint8_t code = reader_.read_byte();
  if (code > raw(ExternalKind::tag)) {
    reject_malformed("malformed {} kind {:#04x}", use, code);
  }
  return ExternalKind{code};
}

FunctionIndex SectionDecoder::read_declared_function() {
  const FunctionIndex index{reader_.read_u32()};
  checked_entry(module_.functions, raw(index), "function");
  module_.functions[index].is_declared = true;
  return index;
}

ConstantExpression SectionDecoder::read_expression(ValueType type) {
  ConstantExpression expression = expressions_.read_constant_expression(reader_, type);
  for (const ConstantInstruction& instruction : expression) {
    if (instruction.opcode == Opcode::ref_func) {
      module_.functions[FunctionIndex{instruction.index}].is_declared = true;
    }
  }
  return expression;
}

}  // namespace

Module decode_sections(Bytes binary, std::shared_ptr<const void> owner) {
  if (binary.size() > limits::module_bytes) {
    throw ModuleError(
        ModuleError::Kind::over_limit,
        fmt::format("limit exceeded: more than {} bytes in a module", limits::module_bytes));
  }
  check_preamble(binary);

  Module module;
  module.storage.push_back(std::move(owner));
  module.end_offset = static_cast<uint32_t>(binary.size());
  SectionDecoder{module}.decode(binary);
  check_is_linked(module);
  return module;
}

Module decode_module(Bytes binary, std::shared_ptr<const void> owner) {
  Module module = decode_sections(binary, std::move(owner));
  validate_code(module, module.code_order);
  return module;
}

}  // namespace backstop::rt
