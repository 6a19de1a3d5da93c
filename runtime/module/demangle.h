// Spells mangled C++ and Rust symbols, which come from modules and so are untrusted.
//
// The C++ library's demangler has no limit of its own, and 300 bytes can spell terabytes. A bound
// from the symbol's text clears nearly every real one. It cannot clear them all, since only a full
// parser knows how large the parts are that a symbol refers to. So the rest are demangled in a
// child process, which ends itself if that takes more than a moment.
#pragma once

#include <string>
#include <string_view>

namespace backstop::rt {

// `name` as it is if it is no mangled symbol, or if its spelling is huge. The result is not yet
// printable.
std::string demangle(std::string_view name);

}  // namespace backstop::rt
