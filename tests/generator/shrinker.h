// Makes a failing program small.
#pragma once

#include <functional>

#include "tests/generator/program.h"

namespace backstop::generator {

// Omits parts, pass after pass, for as long as the program still fails.
Recipe shrink(Recipe recipe, const std::function<bool(const Program&)>& fails);

}  // namespace backstop::generator
