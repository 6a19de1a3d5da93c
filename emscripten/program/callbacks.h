// Calls through a guest's function pointers as JavaScript makes them: missing arguments are zero,
// extra ones are dropped, and numbers are converted.
#pragma once

#include <backstop/backstop.h>

#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

namespace backstop::emscripten {

// As JavaScript converts `values[index]` for a parameter or result of that type. One that is absent
// is 0. Throws a Trap.
Value convert(std::span<const Value> values, size_t index, const ValueType& type);

// Calls the entry `index` of the instance's table.
Result<std::vector<Value>> try_call_entry(const Instance& instance, uint64_t index,
                                          std::span<const Value> arguments);

// The same, through the module's dynCall_* if it has one for these arguments. `result` is the
// letter of a signature. Returns the bits of an integer result, or 0. Throws what a call can.
uint64_t call_back(const Instance& instance, char result, uint64_t index,
                   std::span<const Value> arguments);

// For a callback whose parameters are all pointers.
uint64_t call_back_with(const Instance& instance, char result, uint64_t index,
                        std::initializer_list<uint64_t> pointers);

}  // namespace backstop::emscripten
