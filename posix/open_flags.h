// Converts the flags of open(2) from and to their numbers on x86 Linux, which Emscripten's guests
// and scripts use on every host. AArch64 numbers O_DIRECTORY and O_NOFOLLOW differently.
#pragma once

#include <cstdint>

namespace backstop::posix {

/// These drop flags that mean nothing to a guest, such as O_CLOEXEC.
int host_open_flags(uint32_t guest_flags);
int32_t guest_open_flags(int host_flags);

}  // namespace backstop::posix
