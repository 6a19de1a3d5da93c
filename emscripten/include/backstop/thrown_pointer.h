// For a host that runs the script which emcc wrote. With -fexceptions, that script throws the
// address of the C++ object, and no WebAssembly exception.
#pragma once

#include <backstop/emscripten.h>

#include <cstdint>
#include <optional>

namespace backstop {

/// Like `cpp_exception`, for the thrown object at `address`. Returns nothing if the memory of
/// `instance` shows that there is none.
std::optional<CppException> cpp_exception_at(const Instance& instance, std::uint64_t address);

}  // namespace backstop
