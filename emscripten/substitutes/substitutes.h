// Gives Wasm bodies to the imports through which a module throws, catches and longjmps.
//
// Under JavaScript these are host functions, and each `try` is a round trip through the host. Here
// they become functions of the module that throw and catch private tags, so they use the ordinary
// unwinder, nest as deep as any call, and can be inlined.
#pragma once

#include <optional>

#include "runtime/module/module.h"

namespace backstop::emscripten {

// Nothing if `module` has no such imports. Throws LinkError if it lacks an export that they need.
std::optional<rt::Module> with_substitutes(const rt::Module& module);

}  // namespace backstop::emscripten
