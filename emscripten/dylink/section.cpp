#include "emscripten/dylink/section.h"

#include <backstop/error.h>
#include <fmt/core.h>

#include "emscripten/program/abi.h"
#include "runtime/module/binary_reader.h"
#include "runtime/module/module_error.h"

namespace backstop::emscripten {
namespace {

enum class Subsection : uint8_t {
  memory = 1,
  needed = 2,
  exports = 3,
  imports = 4,
  search_paths = 5
};

constexpr uint32_t weak_binding = 1;
constexpr uint32_t thread_local_symbol = 0x100;
constexpr uint32_t largest_alignment_bits = 30;

void read_memory(rt::BinaryReader& reader, DylinkSection& section) {
  section.memory_size = reader.read_u32();
  const uint32_t alignment_bits = reader.read_u32();
  if (alignment_bits > largest_alignment_bits) {
    throw InvalidModule{"its dylink.0 section asks for an impossible alignment"};
  }
  section.memory_alignment = 1U << alignment_bits;
  section.table_size = reader.read_u32();
}

void read_names(rt::BinaryReader& reader, std::vector<std::string_view>& names) {
  for (uint32_t count = reader.read_u32(); count > 0; --count) {
    names.push_back(reader.read_name());
  }
}

void read_exports(rt::BinaryReader& reader, DylinkSection& section) {
  for (uint32_t count = reader.read_u32(); count > 0; --count) {
    const std::string_view name = reader.read_name();
    if ((reader.read_u32() & thread_local_symbol) != 0) {
      section.thread_local_exports.insert(name);
    }
  }
}

void read_imports(rt::BinaryReader& reader, DylinkSection& section) {
  for (uint32_t count = reader.read_u32(); count > 0; --count) {
    reader.read_name();  // The module.
    const std::string_view name = reader.read_name();
    if ((reader.read_u32() & weak_binding) != 0) {
      section.weak_imports.insert(name);
    }
  }
}

}  // namespace

DylinkSection read_dylink_section(const rt::Module& module) try {
  const rt::CustomSection* const custom = find_dylink_section(module);
  if (custom == nullptr) {
    throw InvalidModule{"it has no dylink.0 section; link it with -sSIDE_MODULE"};
  }
  DylinkSection section;
  for (rt::BinaryReader reader{custom->bytes, {}}; !reader.at_end();) {
    const auto kind = static_cast<Subsection>(reader.read_byte());
    rt::BinaryReader part = reader.read_part();
    if (kind == Subsection::memory) {
      read_memory(part, section);
    } else if (kind == Subsection::needed) {
      read_names(part, section.needed);
    } else if (kind == Subsection::exports) {
      read_exports(part, section);
    } else if (kind == Subsection::imports) {
      read_imports(part, section);
    } else if (kind == Subsection::search_paths) {
      read_names(part, section.search_paths);
    }
  }
  return section;
} catch (const rt::ModuleError& error) {
  throw InvalidModule{fmt::format("its dylink.0 section is damaged: {}", error.what())};
}

}  // namespace backstop::emscripten
