// Puts Context::trap_subject into words, which are the same whichever tier has trapped.
#pragma once

#include <cstdint>
#include <string>

#include "runtime/module/trap_kind.h"
#include "runtime/store/abort.h"

namespace backstop::rt {

// `frame` is the innermost. The text is printable, and empty if there is nothing to add.
std::string describe_subject(const Frame& frame, TrapKind kind, uint64_t subject);

}  // namespace backstop::rt
