// The runtime functions that compiled code calls, all in the shape of runtime/exec/operations.h.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace backstop::jit::ir {

#define BACKSTOP_OPERATIONS(OPERATION) \
  OPERATION(memory_grow)               \
  OPERATION(memory_fill)               \
  OPERATION(memory_copy)               \
  OPERATION(memory_init)               \
  OPERATION(memory_wait32)             \
  OPERATION(memory_wait64)             \
  OPERATION(memory_notify)             \
  OPERATION(data_drop)                 \
  OPERATION(table_grow)                \
  OPERATION(table_fill)                \
  OPERATION(table_copy)                \
  OPERATION(table_init)                \
  OPERATION(elem_drop)                 \
  OPERATION(struct_new_default)        \
  OPERATION(array_new_default)         \
  OPERATION(array_new_data)            \
  OPERATION(array_new_elem)            \
  OPERATION(array_fill)                \
  OPERATION(array_copy)                \
  OPERATION(array_init_data)           \
  OPERATION(array_init_elem)           \
  OPERATION(box_exception)             \
  OPERATION(record_stop)               \
  OPERATION(observe_throw)             \
  OPERATION(trace_exception)

enum class Operation : uint8_t {
#define BACKSTOP_ENUMERATOR(name) name,
  BACKSTOP_OPERATIONS(BACKSTOP_ENUMERATOR)
#undef BACKSTOP_ENUMERATOR
};

#define BACKSTOP_NAME(name) std::string_view{#name},
inline constexpr std::array operation_names{BACKSTOP_OPERATIONS(BACKSTOP_NAME)};
#undef BACKSTOP_NAME

}  // namespace backstop::jit::ir
