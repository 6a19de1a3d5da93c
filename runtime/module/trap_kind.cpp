#include "runtime/module/trap_kind.h"

namespace backstop::rt {

std::string_view describe(TrapKind kind) {
  switch (kind) {
    case TrapKind::none:
      return "no trap";
    case TrapKind::unreachable:
      return "unreachable";
    case TrapKind::integer_divide_by_zero:
      return "integer divide by zero";
    case TrapKind::integer_overflow:
      return "integer overflow";
    case TrapKind::invalid_conversion_to_integer:
      return "invalid conversion to integer";
    case TrapKind::memory_out_of_bounds:
      return "out of bounds memory access";
    case TrapKind::table_out_of_bounds:
      return "out of bounds table access";
    case TrapKind::array_out_of_bounds:
      return "out of bounds array access";
    case TrapKind::undefined_element:
      return "undefined element";
    case TrapKind::uninitialized_element:
      return "uninitialized element";
    case TrapKind::indirect_call_type_mismatch:
      return "indirect call type mismatch";
    case TrapKind::null_reference:
      return "null reference";
    case TrapKind::null_function_reference:
      return "null function reference";
    case TrapKind::null_struct_reference:
      return "null structure reference";
    case TrapKind::null_array_reference:
      return "null array reference";
    case TrapKind::null_i31_reference:
      return "null i31 reference";
    case TrapKind::null_exception_reference:
      return "null exception reference";
    case TrapKind::cast_failure:
      return "cast failure";
    case TrapKind::unaligned_atomic:
      return "unaligned atomic";
    case TrapKind::wait_on_unshared_memory:
      return "expected shared memory";
    case TrapKind::stack_exhausted:
      return "call stack exhausted";
    case TrapKind::out_of_memory:
      return "out of memory";
    case TrapKind::interrupted:
      return "interrupted";
    case TrapKind::out_of_fuel:
      return "out of fuel";
    case TrapKind::host:
      break;
  }
  return "trap in a host function";
}

}  // namespace backstop::rt
