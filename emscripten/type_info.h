// Reads the run-time type information of the Itanium C++ ABI from a wasm32 guest's memory. Every
// function throws a Trap where it meets a pointer that is out of bounds.
#pragma once

#include <backstop/memory.h>

#include <optional>
#include <string>
#include <string_view>

#include "emscripten/abi.h"

namespace backstop::emscripten {

// As C++ spells it, or else as it is mangled.
std::string type_name(const Memory& memory, Address type_info);

// The address of the public base class called `base` within `object`, whose type is `type_info`.
std::optional<Address> find_base(const Memory& memory, Address object, Address type_info,
                                 std::string_view base);

}  // namespace backstop::emscripten
