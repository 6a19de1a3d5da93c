// The mark that an editor may put before UTF-8 text.
#pragma once

#include <string_view>

namespace backstop::rt {

constexpr std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

}  // namespace backstop::rt
