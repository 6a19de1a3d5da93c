// What a module may ask for. Past these limits it is refused before any work in proportion to them.
#pragma once

#include <cstdint>

namespace backstop::rt::limits {

inline constexpr uint32_t module_bytes = 1U << 30;
inline constexpr uint32_t function_bytes = 16U << 20;
inline constexpr uint32_t types = 1'000'000;
inline constexpr uint32_t functions = 1'000'000;
inline constexpr uint32_t imports = 1'000'000;
inline constexpr uint32_t exports = 1'000'000;
inline constexpr uint32_t globals = 1'000'000;
inline constexpr uint32_t tags = 1'000'000;
inline constexpr uint32_t tables = 100'000;
inline constexpr uint32_t memories = 100;
inline constexpr uint32_t segments = 1'000'000;
inline constexpr uint32_t custom_sections = 1'000'000;
inline constexpr uint32_t params = 1'000;
inline constexpr uint32_t results = 1'000;
inline constexpr uint32_t locals = 50'000;
inline constexpr uint32_t block_nesting = 100'000;
inline constexpr uint32_t operand_stack = 100'000;
inline constexpr uint32_t struct_fields = 10'000;
inline constexpr uint32_t array_new_fixed_length = 10'000;
inline constexpr uint32_t subtype_depth = 63;
inline constexpr uint32_t table_elements = 10'000'000;

}  // namespace backstop::rt::limits
