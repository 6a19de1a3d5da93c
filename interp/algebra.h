// Identities between scalar operations. The translator uses them to bring steps into one form, so
// that the other forms need no handlers.

#pragma once

#include <array>
#include <optional>

#include "runtime/module/opcode.h"

namespace backstop::interp {

namespace algebra {

using enum rt::Opcode;

struct Pair {
  rt::Opcode first;
  rt::Opcode second;
};

// Float addition and multiplication are absent: the order decides which NaN comes out.
inline constexpr auto mirrors = std::to_array<Pair>({
    {i32_add, i32_add},   {i32_mul, i32_mul},   {i32_and, i32_and},   {i32_or, i32_or},
    {i32_xor, i32_xor},   {i32_eq, i32_eq},     {i32_ne, i32_ne},     {i32_lt_s, i32_gt_s},
    {i32_lt_u, i32_gt_u}, {i32_le_s, i32_ge_s}, {i32_le_u, i32_ge_u}, {i64_add, i64_add},
    {i64_mul, i64_mul},   {i64_and, i64_and},   {i64_or, i64_or},     {i64_xor, i64_xor},
    {i64_eq, i64_eq},     {i64_ne, i64_ne},     {i64_lt_s, i64_gt_s}, {i64_lt_u, i64_gt_u},
    {i64_le_s, i64_ge_s}, {i64_le_u, i64_ge_u}, {f32_eq, f32_eq},     {f32_ne, f32_ne},
    {f32_lt, f32_gt},     {f32_le, f32_ge},     {f64_eq, f64_eq},     {f64_ne, f64_ne},
    {f64_lt, f64_gt},     {f64_le, f64_ge},
});

inline constexpr auto opposites = std::to_array<Pair>({
    {i32_eq, i32_ne},
    {i32_lt_s, i32_ge_s},
    {i32_lt_u, i32_ge_u},
    {i32_gt_s, i32_le_s},
    {i32_gt_u, i32_le_u},
    {i64_eq, i64_ne},
    {i64_lt_s, i64_ge_s},
    {i64_lt_u, i64_ge_u},
    {i64_gt_s, i64_le_s},
    {i64_gt_u, i64_le_u},
    {f32_eq, f32_ne},
    {f64_eq, f64_ne},
});

template <const auto& pairs>
inline constexpr auto partners = [] {
  std::array<std::optional<rt::Opcode>, rt::opcode_count> table;
  table.fill(std::nullopt);
  for (const Pair& pair : pairs) {
    table[static_cast<size_t>(pair.first)] = pair.second;
    table[static_cast<size_t>(pair.second)] = pair.first;
  }
  return table;
}();

}  // namespace algebra

// The operation that gives the same result from the operands in the other order.
constexpr std::optional<rt::Opcode> mirror_of(rt::Opcode opcode) {
  return algebra::partners<algebra::mirrors>[static_cast<size_t>(opcode)];
}

// The comparison that is true exactly when this one is false.
constexpr std::optional<rt::Opcode> opposite_of(rt::Opcode opcode) {
  return algebra::partners<algebra::opposites>[static_cast<size_t>(opcode)];
}

}  // namespace backstop::interp
