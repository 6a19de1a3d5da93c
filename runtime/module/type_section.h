// Decodes the type section into canonical types.
#pragma once

#include "runtime/module/binary_reader.h"
#include "runtime/module/module.h"

namespace backstop::rt {

// Throws Rejection.
void read_type_section(BinaryReader& reader, Module& module);

}  // namespace backstop::rt
