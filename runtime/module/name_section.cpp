#include "runtime/module/name_section.h"

#include "runtime/module/binary_reader.h"
#include "runtime/module/rejection.h"

namespace backstop::rt {
namespace {

enum class Subsection : uint8_t { functions = 1, globals = 7, tags = 11 };

void read_name_map(BinaryReader reader, NameMap& names) {
  for (uint32_t left = reader.read_count(); left > 0; --left) {
    const uint32_t index = reader.read_u32();
    const std::string_view text = reader.read_text();
    if (names.empty() || index > names.back().index) {
      names.push_back({index, text});
    }
  }
}

}  // namespace

Names read_name_section(Bytes contents) {
  Names names;
  BinaryReader reader{contents, {}};
  try {
    while (!reader.at_end()) {
      const Subsection id{reader.read_byte()};
      const BinaryReader subsection = reader.read_part();
      if (id == Subsection::functions) {
        read_name_map(subsection, names.functions);
      } else if (id == Subsection::globals) {
        read_name_map(subsection, names.globals);
      } else if (id == Subsection::tags) {
        read_name_map(subsection, names.tags);
      }
    }
  } catch (const Rejection&) {
    return names;
  }
  return names;
}

}  // namespace backstop::rt
