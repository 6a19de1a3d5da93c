#include "runtime/module/printable.h"

#include <fmt/format.h>

namespace backstop::rt {

std::string printable(std::string_view text) {
  // fmt's debug format escapes just what is unsafe, but also writes a string literal's quoting.
  const std::string literal = fmt::format("{:?}", text);
  std::string result;
  for (size_t i = 1; i + 1 < literal.size(); ++i) {
    if (literal[i] == '\\' && (literal[i + 1] == '"' || literal[i + 1] == '\\')) {
      ++i;
    }
    result += literal[i];
  }
  return result;
}

}  // namespace backstop::rt
