// Gives Wasm bodies to the imports through which a module throws, catches and longjmps.
//
// Under JavaScript these are host functions, and each `try` is a round trip through the host. Here
// they become functions of the module that throw and catch private tags, so they use the ordinary
// unwinder, nest as deep as any call, and can be inlined.
#pragma once

#include <span>

#include "emscripten/control/bodies.h"
#include "runtime/module/module.h"

namespace backstop::emscripten {

// The body for an import from `env`, by its name and type. Null if there is none.
BodyWriter writer_for(const rt::Module& module, const rt::Import& import);

struct Substitution {
  rt::FunctionIndex import;
  BodyWriter write;
};

// Throws LinkError if `module` lacks an export that the bodies need.
rt::Module with_substitutes(const rt::Module& module, std::span<const Substitution> work,
                            SymbolTest is_defined_elsewhere);

}  // namespace backstop::emscripten
