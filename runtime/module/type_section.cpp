#include "runtime/module/type_section.h"

#include <algorithm>

#include "runtime/module/limits.h"
#include "runtime/module/recursive_group.h"
#include "runtime/module/rejection.h"
#include "runtime/module/type_codes.h"
#include "runtime/module/type_reader.h"
#include "runtime/module/unsupported.h"

namespace backstop::rt {
namespace {

std::vector<ValueType> read_value_types(BinaryReader& reader, const Module& module, uint32_t limit,
                                        std::string_view what) {
  std::vector<ValueType> types(reader.read_count(limit, what));
  std::ranges::generate(types, [&] { return read_value_type(reader, module); });
  return types;
}

FieldType read_field(BinaryReader& reader, const Module& module) {
  FieldType field{.type = i32_type};
  if (reader.accept(type_code::i8)) {
    field.packing = Packing::i8;
  } else if (reader.accept(type_code::i16)) {
    field.packing = Packing::i16;
  } else {
    field.type = read_value_type(reader, module);
  }
  field.is_mutable = read_mutability(reader);
  return field;
}

void read_composite_type(BinaryReader& reader, const Module& module, DefinedType& type) {
  switch (const uint8_t code = reader.read_byte()) {
    case type_code::function:
      type.params = read_value_types(reader, module, limits::params, "parameters");
      type.results = read_value_types(reader, module, limits::results, "results");
      break;
    case type_code::structure:
      type.kind = TypeKind::struct_;
      type.fields.resize(reader.read_count(limits::struct_fields, "fields in a struct"));
      std::ranges::generate(type.fields, [&] { return read_field(reader, module); });
      break;
    case type_code::array:
      type.kind = TypeKind::array;
      type.fields.push_back(read_field(reader, module));
      break;
    default:
      reject_type_code(code, "type definition");
  }
}

// Null if the type at `own_index` declares none.
const DefinedType* read_supertype(BinaryReader& reader, const Module& module, uint32_t own_index) {
  const uint32_t count = reader.read_count();
  if (count == 0) {
    return nullptr;
  }
  if (count > 1) {
    reject_invalid("sub type {} has more than one supertype", own_index);
  }
  const uint32_t index = reader.read_u32();
  const DefinedType& supertype = *checked_entry(module.types, index, "type");
  if (index >= own_index) {
    reject_invalid("sub type {} must come after its supertype {}", own_index, index);
  }
  if (supertype.is_final) {
    reject_invalid("sub type {} extends the final type {}", own_index, index);
  }
  check_limit(supertype.depth + 1, limits::subtype_depth, "supertypes above a type");
  return &supertype;
}

bool field_matches(const FieldType& sub, const FieldType& super) {
  return sub.packing == super.packing && sub.is_mutable == super.is_mutable &&
         (sub.is_mutable ? sub.type == super.type : is_subtype(sub.type, super.type));
}

bool structure_matches(const DefinedType& sub, const DefinedType& super) {
  return sub.kind == super.kind && are_subtypes(super.params, sub.params) &&
         are_subtypes(sub.results, super.results) && sub.fields.size() >= super.fields.size() &&
         std::ranges::equal(std::span{sub.fields}.first(super.fields.size()), super.fields,
                            field_matches);
}

void read_group(BinaryReader& reader, Module& module) {
  const uint32_t first = module.types.size();
  const uint32_t size = reader.accept(type_code::group) ? reader.read_count() : 1;
  check_limit(uint64_t{first} + size, limits::types, "types");

  // Its types can name each other before they are read.
  const auto group = std::make_shared<RecursiveGroup>(size);
  for (uint32_t position = 0; position < size; ++position) {
    module.types.append(group->handle(position));
  }
  for (uint32_t position = 0; position < size; ++position) {
    DefinedType& type = group->type(position);
    type.is_final = !reader.accept(type_code::subtype);
    const bool lists_supertypes = !type.is_final || reader.accept(type_code::final_subtype);
    const DefinedType* supertype =
        lists_supertypes ? read_supertype(reader, module, first + position) : nullptr;
    read_composite_type(reader, module, type);
    group->complete(position, supertype);
  }

  const std::shared_ptr<const RecursiveGroup> canonical = group->canonical();
  for (uint32_t position = 0; position < size; ++position) {
    const DefinedType& type = group->type(position);
    if (type.depth > 0 && !structure_matches(type, *type.ancestry[type.depth - 1])) {
      reject_invalid("sub type {} does not match its supertype", first + position);
    }
    module.types[TypeIndex{first + position}] = canonical->handle(position);
  }
}

}  // namespace

void read_type_section(BinaryReader& reader, Module& module) {
  for (uint32_t left = reader.read_count(limits::types, "types"); left > 0; --left) {
    read_group(reader, module);
  }
}

}  // namespace backstop::rt
