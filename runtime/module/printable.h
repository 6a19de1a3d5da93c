// Makes text that came from a module safe to show.
#pragma once

#include <string>
#include <string_view>

namespace backstop::rt {

// Escapes control characters and bytes that are not UTF-8. Escaping twice changes nothing more.
std::string printable(std::string_view text);

// The C++ spelling of a mangled symbol, or `name` as it is if it is none or its spelling could be
// huge. The result is not yet printable.
std::string demangle(std::string_view name);

}  // namespace backstop::rt
