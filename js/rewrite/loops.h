// Gives each round of a `for (let ...; ...; ...)` its own variables, also after a `continue`.
//
// QuickJS 2025.09.13 parts a round's variables from the functions that have captured them only
// where the body ends, and `continue` jumps past that. Those functions then see the values of a
// later round. So in such a loop that has a function in it, the jump goes to the end of the body:
//
//   for (let i = 0; i < n; i++) { later(() => i); continue; }
//   for (let i = 0; i < n; i++) $0:{ later(() => i); break $0; }
//
// Lines stay as they are, and so do columns but for those after the label. Without a parser the end
// of a body that has no braces is uncertain, so such a loop is left alone.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace backstop::js {

/// Nothing if there is no such loop.
std::optional<std::string> mend_loops(std::string_view source);

}  // namespace backstop::js
