// Invented profiles, to test that compiled code is right whatever a profile says.
#pragma once

#include <cstdint>

#include "runtime/exec/profile.h"
#include "runtime/module/module.h"

namespace backstop::tiering {

// It depends on nothing but the arguments.
rt::Profile false_profile(const rt::Module& module, rt::FunctionIndex function, uint64_t seed);

}  // namespace backstop::tiering
