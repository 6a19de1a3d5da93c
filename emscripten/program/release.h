// What differs between releases of Emscripten, beyond the names and types of imports.
//
// A build does not say which release made it. But its script shows where it writes the fields of a
// few structures, and those tell the rows of the table apart.
#pragma once

#include <cstdint>

#include "emscripten/program/script.h"
#include "runtime/module/module.h"

namespace backstop::emscripten {

struct Release {
  // The bytes of a time_t.
  uint8_t time_size;
  // `struct stat` has padding after its device numbers, and a short inode number too.
  bool pads_stat;
  // The bytes of each count in `struct statfs`.
  uint8_t count_size;
  // `_mmap_js` takes an address and returns one, with a type that later means something else.
  bool has_early_mapping;
  // Where the handle of a library has its flags and its name.
  uint32_t library_flags_offset;
  uint32_t library_name_offset;
};

// `script` may be null.
const Release& release_of(const rt::Module& module, const Script* script);

}  // namespace backstop::emscripten
