// The private files of Emscripten guests, such as their /tmp, which go when the guest does. A
// process that dies of a signal destroys no guests, so it has to remove them itself.
#pragma once

#include <backstop/detail/language.h>

namespace backstop {

/// Removes the private files of every guest. The process must end next: from then on, a guest that
/// names such a file, or that had some and is destroyed, blocks for ever. Call it once, on a thread
/// that runs no guest, and not in a signal handler.
void abandon_private_files();

}  // namespace backstop
