// Why a build cannot run here, and which flag makes one that can.
#pragma once

#include <backstop/module.h>

#include <span>
#include <string>

#include "runtime/module/module.h"

namespace backstop::emscripten {

// Whether its imports or exports have names that only Emscripten uses.
bool is_from_emscripten(const rt::Module& module);

// Throws LinkError if `module` follows conventions other than this host's, so that no definition of
// its imports would help.
void refuse_foreign_abi(const rt::Module& module);

// Lines that name the feature behind imports which nothing has defined. Empty if none is known.
std::string explain_missing(const Module& module, std::span<const Import> missing);

}  // namespace backstop::emscripten
