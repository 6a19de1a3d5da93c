// At -O3, -Os and -Oz the glue form has imports and exports of one or two letters. This gives them
// their names back, so that nothing else needs to know.
#pragma once

#include <optional>
#include <string_view>

#include "emscripten/program/script.h"
#include "runtime/module/module.h"

namespace backstop::emscripten {

// The module from which a minified module imports everything.
inline constexpr std::string_view minified_module = "a";

bool looks_minified(const rt::Module& module);

// Nothing unless `script` supplies every import. One whose name Closure has hidden beyond recovery
// gets a name that says so.
std::optional<rt::Module> with_real_names(const rt::Module& module, const Script& script);

}  // namespace backstop::emscripten
