// Kept for programs that were written when guests had private files on the host's disk.
#pragma once

#include <backstop/detail/language.h>

namespace backstop {

/// Has nothing to do: a guest's private files are in memory, and go with the process.
void abandon_private_files();

}  // namespace backstop
