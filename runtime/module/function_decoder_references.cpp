// References, casts, structs and arrays.
#include "runtime/module/function_decoder.h"
#include "runtime/module/limits.h"
#include "runtime/module/rejection.h"
#include "runtime/module/type_reader.h"

namespace backstop::rt {
namespace {

ValueType nullable(HeapType type) {
  return ValueType::reference(type, true);
}

ValueType non_null(HeapType type) {
  return ValueType::reference(type, false);
}

void check_is_mutable(const FieldType& field, const char* what) {
  if (!field.is_mutable) {
    reject_invalid("immutable {}", what);
  }
}

void check_is_defaultable(const DefinedType& type) {
  if (!type.is_defaultable) {
    reject_invalid("type mismatch: {} has no default value", to_string(type));
  }
}

// A packed value must be read with an extension, and no other may be.
void check_extension(const FieldType& field, bool extends) {
  if (extends != (field.packing != Packing::none)) {
    reject_invalid("type mismatch: the field is {}", extends ? "not packed" : "packed");
  }
}

}  // namespace

void FunctionDecoder::decode_reference_instruction() {
  using enum Opcode;
  switch (instruction_.opcode) {
    case ref_null:
      instruction_.type = nullable(read_heap_type(reader_, module_));
      return operands_.push(instruction_.type);
    case ref_is_null:
      operands_.pop_reference();
      return operands_.push(i32_type);
    case ref_func:
      return decode_function_reference();
    case ref_eq:
      pop({nullable(AbstractType::eq), nullable(AbstractType::eq)});
      return operands_.push(i32_type);
    case ref_as_non_null:
      return operands_.push(non_null(operands_.pop_reference().heap_type()));
    case br_on_null: {
      const std::span<const ValueType> types = label(read_first()).label_types();
      const ValueType reference = operands_.pop_reference();
      operands_.pop(types);
      operands_.push(types);
      return operands_.push(non_null(reference.heap_type()));
    }
    case br_on_non_null:
      read_first();
      return branch_with_reference(non_null(operands_.pop_reference().heap_type()));
    case ref_test:
    case ref_cast:
      return decode_cast(false);
    case ref_test_null:
    case ref_cast_null:
      return decode_cast(true);
    case br_on_cast:
    case br_on_cast_fail:
      return decode_cast_branch();
    case any_convert_extern:
      return decode_conversion(AbstractType::extern_, AbstractType::any);
    case extern_convert_any:
      return decode_conversion(AbstractType::any, AbstractType::extern_);
    case ref_i31:
      operands_.pop(i32_type);
      return operands_.push(non_null(AbstractType::i31));
    case i31_get_s:
    case i31_get_u:
      operands_.pop(nullable(AbstractType::i31));
      return operands_.push(i32_type);
    case struct_new:
    case struct_new_default:
      return decode_struct_creation();
    case struct_get:
    case struct_get_s:
    case struct_get_u:
    case struct_set:
      return decode_field_access();
    case array_new:
    case array_new_default:
    case array_new_fixed:
    case array_new_data:
    case array_new_elem:
      return decode_array_creation();
    case array_len:
      operands_.pop(nullable(AbstractType::array));
      return operands_.push(i32_type);
    default:
      return decode_array_access();
  }
}

void FunctionDecoder::decode_function_reference() {
  const Function& function = checked_entry(module_.functions, read_first(), "function");
  // A reference in a constant expression is itself a declaration.
  if (function_ && !function.is_declared) {
    reject_invalid("undeclared function reference {}", instruction_.first_index);
  }
  operands_.push(non_null(*function.type));
}

void FunctionDecoder::decode_conversion(AbstractType from, AbstractType to) {
  const ValueType operand = operands_.pop(nullable(from));
  operands_.push(ValueType::reference(to, operand.is_nullable()));
}

void FunctionDecoder::decode_cast(bool is_nullable) {
  const HeapType target = read_heap_type(reader_, module_);
  instruction_.type = ValueType::reference(target, is_nullable);
  operands_.pop(nullable(top_type(target)));
  const bool is_test =
      instruction_.opcode == Opcode::ref_test || instruction_.opcode == Opcode::ref_test_null;
  operands_.push(is_test ? i32_type : instruction_.type);
}

void FunctionDecoder::decode_cast_branch() {
  constexpr uint8_t nullable_source = 0x01;
  constexpr uint8_t nullable_target = 0x02;
  const uint8_t flags = reader_.read_byte();
  if (flags > (nullable_source | nullable_target)) {
    reject_malformed("malformed br_on_cast flags {:#04x}", flags);
  }
  read_first();
  const ValueType source =
      ValueType::reference(read_heap_type(reader_, module_), (flags & nullable_source) != 0);
  const ValueType target =
      ValueType::reference(read_heap_type(reader_, module_), (flags & nullable_target) != 0);
  if (!is_subtype(target, source)) {
    reject_invalid("type mismatch: cannot cast {} to {}", to_string(source), to_string(target));
  }
  instruction_.type = target;

  const ValueType failed = target.is_nullable() ? non_null(source.heap_type()) : source;
  const bool branches_on_success = instruction_.opcode == Opcode::br_on_cast;
  operands_.pop(source);
  branch_with_reference(branches_on_success ? target : failed);
  operands_.push(branches_on_success ? failed : target);
}

// The label's last value is `reference`, which does not stay when the branch is not taken.
void FunctionDecoder::branch_with_reference(ValueType reference) {
  const std::span<const ValueType> types = label(instruction_.first_index).label_types();
  if (types.empty()) {
    reject_invalid("type mismatch: label {} takes no reference", instruction_.first_index);
  }
  operands_.push(reference);
  operands_.pop(types);
  operands_.push(types.first(types.size() - 1));
}

void FunctionDecoder::decode_struct_creation() {
  const DefinedType& type = checked_type(module_, read_first(), TypeKind::struct_);
  if (instruction_.opcode == Opcode::struct_new_default) {
    check_is_defaultable(type);
  } else {
    for (size_t left = type.fields.size(); left > 0 && !operands_.gives_only_bottom(); --left) {
      operands_.pop(type.fields[left - 1].type);
    }
  }
  operands_.push(non_null(type));
}

void FunctionDecoder::decode_field_access() {
  const DefinedType& type = checked_type(module_, read_first(), TypeKind::struct_);
  if (read_second() >= type.fields.size()) {
    reject_invalid("unknown field {}", instruction_.second_index);
  }
  const FieldType& field = type.fields[instruction_.second_index];
  if (instruction_.opcode == Opcode::struct_set) {
    check_is_mutable(field, "field");
    return pop({nullable(type), field.type});
  }
  check_extension(field, instruction_.opcode != Opcode::struct_get);
  operands_.pop(nullable(type));
  operands_.push(field.type);
}

void FunctionDecoder::decode_array_creation() {
  const DefinedType& type = checked_type(module_, read_first(), TypeKind::array);
  const FieldType& element = type.fields.front();
  switch (instruction_.opcode) {
    case Opcode::array_new:
      pop({element.type, i32_type});
      break;
    case Opcode::array_new_default:
      check_is_defaultable(type);
      operands_.pop(i32_type);
      break;
    case Opcode::array_new_fixed: {
      const uint32_t length = read_second();
      check_limit(length, limits::array_new_fixed_length, "operands of array.new_fixed");
      for (uint32_t left = length; left > 0 && !operands_.gives_only_bottom(); --left) {
        operands_.pop(element.type);
      }
      break;
    }
    default:  // array.new_data, array.new_elem
      check_segment_fits(element);
      pop({i32_type, i32_type});
  }
  operands_.push(non_null(type));
}

void FunctionDecoder::decode_array_access() {
  const Opcode opcode = instruction_.opcode;
  const DefinedType& type = checked_type(module_, read_first(), TypeKind::array);
  const FieldType& element = type.fields.front();
  const ValueType array = nullable(type);
  if (opcode == Opcode::array_get || opcode == Opcode::array_get_s ||
      opcode == Opcode::array_get_u) {
    check_extension(element, opcode != Opcode::array_get);
    pop({array, i32_type});
    return operands_.push(element.type);
  }

  check_is_mutable(element, "array");
  switch (opcode) {
    case Opcode::array_set:
      return pop({array, i32_type, element.type});
    case Opcode::array_fill:
      return pop({array, i32_type, element.type, i32_type});
    case Opcode::array_copy: {
      const DefinedType& source = checked_type(module_, read_second(), TypeKind::array);
      const FieldType& from = source.fields.front();
      if (from.packing != element.packing || !is_subtype(from.type, element.type)) {
        reject_invalid("array types do not match");
      }
      return pop({array, i32_type, nullable(source), i32_type, i32_type});
    }
    default:  // array.init_data, array.init_elem
      check_segment_fits(element);
      return pop({array, i32_type, i32_type, i32_type});
  }
}

// Reads the segment from which an array is filled.
void FunctionDecoder::check_segment_fits(const FieldType& element) {
  if (info(instruction_.opcode).immediates == Immediates::type_and_element) {
    return check_elements_fit(element_type(read_second()), element.type);
  }
  if (element.type.is_reference()) {
    reject_invalid("array type is not numeric or vector");
  }
  check_data(read_second());
}

}  // namespace backstop::rt
