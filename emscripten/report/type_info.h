// Reads the run-time type information of the Itanium C++ ABI from a guest's memory. Every function
// throws a Trap where it meets a pointer that is out of bounds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "emscripten/program/guest_memory.h"

namespace backstop::emscripten {

struct TypedObject {
  uint64_t address;
  uint64_t type_info;
};

// As C++ spells it, or else as it is mangled.
std::string type_name(const GuestMemory& memory, uint64_t type_info);

// The address within `object` of the public base class whose mangled name is `base`.
std::optional<uint64_t> find_base(const GuestMemory& memory, TypedObject object,
                                  std::string_view base);

}  // namespace backstop::emscripten
