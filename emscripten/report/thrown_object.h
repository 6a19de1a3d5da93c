// Finds the C++ object behind an exception, in any encoding, by the layouts of the C++ ABI alone.
// So it needs no exports, and works on optimised modules. Guest memory is untrusted: where it makes
// no sense, the answer is that there is no such object.
#pragma once

#include <backstop/emscripten.h>
#include <backstop/instance.h>

#include <optional>

#include "emscripten/report/type_info.h"
#include "runtime/store/entities.h"

namespace backstop::emscripten {

std::optional<TypedObject> find_thrown_object(const Instance& instance, const Exception& exception);

// The same for a payload, which may be that of an earlier throw.
std::optional<TypedObject> find_thrown_object(const Instance& instance, const rt::TagInstance& tag,
                                              uint64_t payload);

// Whether a throw with this payload was one of `object`, as far as memory still tells.
bool is_payload_of(const Instance& instance, uint64_t payload, const TypedObject& object);
// Whether a throw with this payload was made by std::rethrow_exception, with Wasm exceptions.
bool is_dependent_payload(const Instance& instance, uint64_t payload);
// Known only for JavaScript-style exceptions.
std::optional<uint64_t> count_rethrows(const Instance& instance, const TypedObject& object);

// What was being handled when `object` was thrown by std::throw_with_nested.
std::optional<TypedObject> find_nested_object(const Instance& instance, const TypedObject& object);

// The object of the innermost handler or, with Wasm exceptions, of the last throw, if it still
// exists. After std::terminate, that is the exception which led there.
std::optional<TypedObject> find_live_object(const Instance& instance);

// Calls the guest's what().
std::optional<CppException> inspect(const Instance& instance, const TypedObject& object);

bool is_longjmp(const Instance& instance, const Exception& exception);
bool is_longjmp(const Instance& instance, const rt::TagInstance& tag, uint64_t payload);

}  // namespace backstop::emscripten
