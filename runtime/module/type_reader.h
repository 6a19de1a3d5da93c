// Reads and validates types. Indices refer to the types that `module` has so far. Every function
// throws Rejection.
#pragma once

#include <cstdint>

#include "runtime/module/binary_reader.h"
#include "runtime/module/instruction.h"
#include "runtime/module/module.h"

namespace backstop::rt {

// The type at `index`, which must be of `kind`.
const DefinedType& checked_type(const Module& module, uint32_t index, TypeKind kind);

// That elements of type `source` may be stored in a table or array of `destination`.
void check_elements_fit(ValueType source, ValueType destination);

HeapType read_heap_type(BinaryReader& reader, const Module& module);
ValueType read_value_type(BinaryReader& reader, const Module& module);
ValueType read_reference_type(BinaryReader& reader, const Module& module);
BlockType read_block_type(BinaryReader& reader, const Module& module);
bool read_mutability(BinaryReader& reader);

MemoryType read_memory_type(BinaryReader& reader);
TableType read_table_type(BinaryReader& reader, const Module& module);
GlobalType read_global_type(BinaryReader& reader, const Module& module);
const DefinedType& read_tag_type(BinaryReader& reader, const Module& module);

}  // namespace backstop::rt
