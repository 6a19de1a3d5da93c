// The instructions on whole memories, tables and segments.
#include "runtime/module/function_decoder.h"
#include "runtime/module/rejection.h"
#include "runtime/module/type_reader.h"

namespace backstop::rt {
namespace {

// The type of the count in a copy between two address spaces.
ValueType narrower(ValueType first, ValueType second) {
  return first == second ? first : i32_type;
}

}  // namespace

const MemoryType& FunctionDecoder::memory_type(uint32_t index) const {
  return checked_entry(module_.memories, index, "memory").type;
}

const TableType& FunctionDecoder::table_type(uint32_t index) const {
  return checked_entry(module_.tables, index, "table").type;
}

ValueType FunctionDecoder::element_type(uint32_t index) const {
  return checked_entry(module_.elements, index, "elem segment").type;
}

void FunctionDecoder::check_data(uint32_t index) const {
  if (function_ && !module_.has_data_count) {
    reject_malformed("data count section required");
  }
  checked_entry(module_.data, index, "data segment");
}

// What other accesses lack: a fixed alignment, and perhaps a third operand.
void FunctionDecoder::begin_atomic_access(const OpcodeInfo& opcode, uint32_t alignment) {
  if ((uint64_t{1} << alignment) != opcode.access_size) {
    reject_invalid("atomic alignment must be natural");
  }
  if (opcode.param_count > 2) {
    operands_.pop(ValueType{opcode.params[2]});
  }
}

void FunctionDecoder::decode_memory_instruction() {
  const Opcode opcode = instruction_.opcode;
  if (opcode == Opcode::data_drop) {
    return check_data(read_first());
  }
  if (opcode == Opcode::memory_init) {
    read_first();
    pop({memory_type(read_second()).address_type, i32_type, i32_type});
    return check_data(instruction_.first_index);
  }

  const ValueType address = memory_type(read_first()).address_type;
  switch (opcode) {
    case Opcode::memory_grow:
      operands_.pop(address);
      return operands_.push(address);
    case Opcode::memory_fill:
      return pop({address, i32_type, address});
    case Opcode::memory_copy: {
      const ValueType source = memory_type(read_second()).address_type;
      return pop({address, source, narrower(address, source)});
    }
    default:  // memory.size
      return operands_.push(address);
  }
}

void FunctionDecoder::decode_table_instruction() {
  const Opcode opcode = instruction_.opcode;
  if (opcode == Opcode::elem_drop) {
    element_type(read_first());
    return;
  }
  if (opcode == Opcode::table_init) {
    read_first();
    const TableType& table = table_type(read_second());
    check_elements_fit(element_type(instruction_.first_index), table.element_type);
    return pop({table.address_type, i32_type, i32_type});
  }

  const TableType& table = table_type(read_first());
  const ValueType address = table.address_type;
  switch (opcode) {
    case Opcode::table_get:
      operands_.pop(address);
      return operands_.push(table.element_type);
    case Opcode::table_set:
      return pop({address, table.element_type});
    case Opcode::table_grow:
      pop({table.element_type, address});
      return operands_.push(address);
    case Opcode::table_fill:
      return pop({address, table.element_type, address});
    case Opcode::table_copy: {
      const TableType& source = table_type(read_second());
      check_elements_fit(source.element_type, table.element_type);
      return pop({address, source.address_type, narrower(address, source.address_type)});
    }
    default:  // table.size
      return operands_.push(address);
  }
}

}  // namespace backstop::rt
