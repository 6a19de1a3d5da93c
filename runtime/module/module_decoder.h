// Turns a binary into a validated Module.
#pragma once

#include <memory>

#include "runtime/module/module.h"
#include "runtime/module/module_error.h"

namespace backstop::rt {

// `owner` keeps `binary` alive and unchanged. Large code sections are validated on all cores, and
// the error is always that of the first bad function. Throws ModuleError.
Module decode_module(Bytes binary, std::shared_ptr<const void> owner);

// The same, but the bodies of functions are left to code_validation.h.
Module decode_sections(Bytes binary, std::shared_ptr<const void> owner);

}  // namespace backstop::rt
