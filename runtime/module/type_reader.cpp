#include "runtime/module/type_reader.h"

#include <optional>

#include "runtime/module/rejection.h"
#include "runtime/module/type_codes.h"
#include "runtime/module/unsupported.h"

namespace backstop::rt {
namespace {

template <typename Enum>
std::optional<Enum> find_code(std::span<const uint8_t> codes, uint8_t code) {
  for (size_t position = 0; position < codes.size(); ++position) {
    if (codes[position] == code) {
      return static_cast<Enum>(position);
    }
  }
  return std::nullopt;
}

// Where a type index may stand instead, a type's code is a negative number of one byte.
bool is_type_code(uint8_t byte) {
  constexpr uint8_t sign_and_continuation = 0xC0;
  constexpr uint8_t sign = 0x40;
  return (byte & sign_and_continuation) == sign;
}

uint32_t read_signed_type_index(BinaryReader& reader) {
  const int64_t index = reader.read_s33();
  if (index < 0) {
    reject_malformed("malformed type index {}", index);
  }
  return static_cast<uint32_t>(index);
}

AbstractType read_abstract_type(BinaryReader& reader, const char* expected) {
  const uint8_t code = reader.read_byte();
  const auto type = find_code<AbstractType>(type_code::abstract_types, code);
  if (!type) {
    reject_type_code(code, expected);
  }
  return *type;
}

ValueType read_reference(BinaryReader& reader, const Module& module, const char* expected) {
  if (reader.accept(type_code::reference)) {
    return ValueType::reference(read_heap_type(reader, module), false);
  }
  if (reader.accept(type_code::nullable_reference)) {
    return ValueType::reference(read_heap_type(reader, module), true);
  }
  return ValueType::reference(read_abstract_type(reader, expected), true);
}

constexpr uint8_t has_maximum_flag = 0x01;
constexpr uint8_t shared_flag = 0x02;
constexpr uint8_t address64_flag = 0x04;
constexpr uint8_t page_size_flag = 0x08;

struct AddressedLimits {
  ValueType address_type;
  Limits limits;
};

AddressedLimits read_limits(BinaryReader& reader, uint8_t other_flags = 0) {
  const uint8_t flags = reader.read_byte();
  if ((flags & ~(has_maximum_flag | address64_flag | other_flags)) != 0) {
    reject_malformed("malformed limits flags {:#04x}", flags);
  }
  Limits limits;
  limits.minimum = reader.read_u64();
  if ((flags & has_maximum_flag) != 0) {
    limits.maximum = reader.read_u64();
  }
  return {(flags & address64_flag) != 0 ? i64_type : i32_type, limits};
}

void check_limits(const Limits& limits, uint64_t bound, const char* entity, const char* unit) {
  if (limits.minimum > bound || limits.maximum.value_or(0) > bound) {
    reject_invalid("{} size must be at most {} {}", entity, bound, unit);
  }
  if (limits.minimum > limits.maximum.value_or(bound)) {
    reject_invalid("{} size minimum must not be greater than maximum", entity);
  }
}

}  // namespace

const DefinedType& checked_type(const Module& module, uint32_t index, TypeKind kind) {
  constexpr std::array<const char*, 3> kind_names{"a function", "a struct", "an array"};
  const DefinedType& type = *checked_entry(module.types, index, "type");
  if (type.kind != kind) {
    reject_invalid("type mismatch: type {} is not {} type", index, kind_names[raw(kind)]);
  }
  return type;
}

void check_elements_fit(ValueType source, ValueType destination) {
  if (!is_subtype(source, destination)) {
    reject_invalid("type mismatch: elements of {} cannot be stored as {}", to_string(source),
                   to_string(destination));
  }
}

HeapType read_heap_type(BinaryReader& reader, const Module& module) {
  if (is_type_code(reader.peek())) {
    return read_abstract_type(reader, "heap type");
  }
  return *checked_entry(module.types, read_signed_type_index(reader), "type");
}

ValueType read_value_type(BinaryReader& reader, const Module& module) {
  if (const auto number = find_code<Representation>(type_code::numbers, reader.peek())) {
    reader.read_byte();
    return ValueType{*number};
  }
  return read_reference(reader, module, "value type");
}

ValueType read_reference_type(BinaryReader& reader, const Module& module) {
  return read_reference(reader, module, "reference type");
}

BlockType read_block_type(BinaryReader& reader, const Module& module) {
  if (reader.accept(type_code::empty_block)) {
    return {};
  }
  if (is_type_code(reader.peek())) {
    return {{}, as_list(read_value_type(reader, module))};
  }
  const DefinedType& type =
      checked_type(module, read_signed_type_index(reader), TypeKind::function);
  return {type.params, type.results};
}

bool read_mutability(BinaryReader& reader) {
  const uint8_t mutability = reader.read_byte();
  if (mutability > 1) {
    reject_malformed("malformed mutability {:#04x}", mutability);
  }
  return mutability == 1;
}

MemoryType read_memory_type(BinaryReader& reader) {
  constexpr uint8_t known_flags = has_maximum_flag | shared_flag | address64_flag | page_size_flag;
  const uint8_t flags = reader.peek();
  if (flags <= known_flags && (flags & page_size_flag) != 0) {
    reject_unsupported("custom page sizes");
  }
  const auto [address_type, pages] = read_limits(reader, shared_flag);
  const uint64_t last_address = address_type == i64_type ? UINT64_MAX : UINT32_MAX;
  check_limits(pages, last_address / page_size + 1, "memory", "pages");
  const bool is_shared = (flags & shared_flag) != 0;
  if (is_shared && !pages.maximum) {
    reject_invalid("shared memory must have maximum");
  }
  return {address_type, pages, is_shared};
}

TableType read_table_type(BinaryReader& reader, const Module& module) {
  const ValueType element_type = read_reference_type(reader, module);
  const auto [address_type, size] = read_limits(reader);
  check_limits(size, address_type == i64_type ? UINT64_MAX : UINT32_MAX, "table", "elements");
  return {address_type, size, element_type};
}

GlobalType read_global_type(BinaryReader& reader, const Module& module) {
  const ValueType type = read_value_type(reader, module);
  return {type, read_mutability(reader)};
}

const DefinedType& read_tag_type(BinaryReader& reader, const Module& module) {
  constexpr uint8_t exception_attribute = 0;
  if (!reader.accept(exception_attribute)) {
    reject_malformed("malformed tag attribute {:#04x}", reader.peek());
  }
  const DefinedType& type = checked_type(module, reader.read_u32(), TypeKind::function);
  if (!type.results.empty()) {
    reject_invalid("non-empty tag result type");
  }
  return type;
}

}  // namespace backstop::rt
