#include "runtime/module/source_info.h"

#include <fmt/format.h>

#include "runtime/module/printable.h"

namespace backstop::rt {

std::string describe_line(std::string_view file, uint32_t line, uint32_t column) {
  const std::string place = fmt::format("{}:{}", printable(file), line);
  return column == 0 ? place : fmt::format("{}:{}", place, column);
}

}  // namespace backstop::rt
