// Why a build cannot run here, and which flag makes one that can.
#pragma once

#include "runtime/module/module.h"

namespace backstop::emscripten {

// Throws LinkError if `module` follows conventions other than this host's, so that no definition of
// its imports would help.
void refuse_foreign_abi(const rt::Module& module);

}  // namespace backstop::emscripten
