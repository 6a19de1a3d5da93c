// The few host functions that substitute bodies call (private_import, in abi.h).
#pragma once

#include <backstop/backstop.h>

#include <optional>

namespace backstop::emscripten {

std::optional<Extern> make_private_import(Store& store, const Import& import);

}  // namespace backstop::emscripten
