// The IR as text, for --dump=ir and for tests. It holds no host address.
#pragma once

#include <string>

#include "jit/ir/function.h"

namespace backstop::jit::ir {

std::string to_string(const Function& function);

}  // namespace backstop::jit::ir
