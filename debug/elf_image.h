// Wraps named sections in the least ELF file that has them, since libdw reads nothing else.
#pragma once

#include <span>
#include <string>

#include "runtime/module/module.h"

namespace backstop::debug {

// 64-bit and little-endian. DWARF states the size of its own addresses.
std::string elf_image_of(std::span<const rt::CustomSection> sections);

}  // namespace backstop::debug
