// The reasons for which Wasm code traps.
#pragma once

#include <cstdint>
#include <string_view>

namespace backstop::rt {

enum class TrapKind : uint32_t {
  none,
  unreachable,
  integer_divide_by_zero,
  integer_overflow,
  invalid_conversion_to_integer,
  memory_out_of_bounds,
  table_out_of_bounds,
  array_out_of_bounds,
  undefined_element,
  uninitialized_element,
  indirect_call_type_mismatch,
  null_reference,
  null_function_reference,
  null_struct_reference,
  null_array_reference,
  null_i31_reference,
  null_exception_reference,
  cast_failure,
  unaligned_atomic,
  wait_on_unshared_memory,
  stack_exhausted,
  out_of_memory,
  interrupted,
  out_of_fuel,
  host,
};

// In the words of the spec suite, where it has them.
std::string_view describe(TrapKind kind);

}  // namespace backstop::rt
