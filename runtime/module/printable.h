// Makes text that came from a module safe to show.
#pragma once

#include <string>
#include <string_view>

namespace backstop::rt {

// Escapes control characters and bytes that are not UTF-8. Escaping twice changes nothing more.
std::string printable(std::string_view text);

}  // namespace backstop::rt
