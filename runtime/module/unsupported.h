// Names what Backstop cannot run: the proposals beyond Wasm 3.0, and the kinds of file that people
// mistake for a module.
#pragma once

#include <cstdint>

#include "runtime/module/module.h"

namespace backstop::rt {

// These throw Rejection: as unsupported if a known proposal has the code, or else as malformed.
[[noreturn, gnu::cold]] void reject_opcode(uint8_t prefix, uint32_t code);
[[noreturn, gnu::cold]] void reject_type_code(uint8_t code, const char* expected);

// The magic number and the version.
inline constexpr uint32_t preamble_size = 8;

// These throw ModuleError unless the file is a core module, and has been linked.
void check_preamble(Bytes binary);
void check_is_linked(const Module& module);

}  // namespace backstop::rt
