// The `dylink.0` section of the WebAssembly tool conventions: what a module needs of its loader.
#pragma once

#include <cstdint>
#include <set>
#include <string_view>
#include <vector>

#include "runtime/module/module.h"

namespace backstop::emscripten {

// The texts are views of the module.
struct DylinkSection {
  uint32_t memory_size = 0;
  uint32_t memory_alignment = 1;
  uint32_t table_size = 0;
  std::vector<std::string_view> needed;
  // Where to look for those, with $ORIGIN for the module's own directory.
  std::vector<std::string_view> search_paths;
  // Symbols that may stay undefined.
  std::set<std::string_view> weak_imports;
  std::set<std::string_view> thread_local_exports;
};

// Throws InvalidModule if the section is absent or damaged.
DylinkSection read_dylink_section(const rt::Module& module);

}  // namespace backstop::emscripten
