// The numbers by which WASI and Emscripten know the host's errors.
#pragma once

#include <cstdint>

#include "posix/error.h"

namespace backstop::wasi {

/// EIO stands for any error that has no number.
uint16_t guest_errno(posix::CallError failure);

}  // namespace backstop::wasi
