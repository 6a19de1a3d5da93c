// Translates a validated function into slot code, in time proportional to its size.

#pragma once

#include "interp/function_code.h"
#include "interp/interpreter.h"

namespace backstop::interp {

Translation translate_function(ModuleCode& module, rt::FunctionIndex function);

}  // namespace backstop::interp
