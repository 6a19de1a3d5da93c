// The blocks, `try` bodies and catch arms that are open at an instruction, and the meaning of a
// relative depth among them. Every operation takes constant time.
#pragma once

#include <cstdint>

#include "runtime/module/indices.h"
#include "runtime/unwind/regions.h"

namespace backstop::rt {

class ControlStack {};

}  // namespace backstop::rt
