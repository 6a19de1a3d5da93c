// Finds the C++ object behind an exception, in any encoding, by the layouts of the C++ ABI alone.
// So it needs no exports, and works on optimised modules. Guest memory is untrusted: where it makes
// no sense, the answer is that there is no such object.
#pragma once

#include <backstop/emscripten.h>
#include <backstop/instance.h>

#include <optional>

#include "emscripten/report/type_info.h"

namespace backstop::emscripten {

std::optional<TypedObject> find_thrown_object(const Instance& instance, const Exception& exception);

// The object of the innermost handler or, with Wasm exceptions, of the last throw, if it still
// exists. After std::terminate, that is the exception which led there.
std::optional<TypedObject> find_live_object(const Instance& instance);

// Calls the guest's what().
std::optional<CppException> inspect(const Instance& instance, const TypedObject& object);

bool is_longjmp(const Instance& instance, const Exception& exception);

}  // namespace backstop::emscripten
