// Identities between scalar operations. The translator uses them to bring steps into one form, so
// that the other forms need no handlers.

#pragma once

#include <array>
#include <optional>

#include "interp/shape.h"
#include "runtime/module/opcode.h"

namespace backstop::interp {

namespace algebra {

using enum rt::Opcode;

struct Pair {
  rt::Opcode first;
  rt::Opcode second;
};

// The order may decide which of two NaNs comes out, which Wasm leaves open.
inline constexpr auto mirrors = std::to_array<Pair>({
    {i32_add, i32_add},   {i32_mul, i32_mul},   {i32_and, i32_and},   {i32_or, i32_or},
    {i32_xor, i32_xor},   {i32_eq, i32_eq},     {i32_ne, i32_ne},     {i32_lt_s, i32_gt_s},
    {i32_lt_u, i32_gt_u}, {i32_le_s, i32_ge_s}, {i32_le_u, i32_ge_u}, {i64_add, i64_add},
    {i64_mul, i64_mul},   {i64_and, i64_and},   {i64_or, i64_or},     {i64_xor, i64_xor},
    {i64_eq, i64_eq},     {i64_ne, i64_ne},     {i64_lt_s, i64_gt_s}, {i64_lt_u, i64_gt_u},
    {i64_le_s, i64_ge_s}, {i64_le_u, i64_ge_u}, {f32_eq, f32_eq},     {f32_ne, f32_ne},
    {f32_lt, f32_gt},     {f32_le, f32_ge},     {f64_eq, f64_eq},     {f64_ne, f64_ne},
    {f64_lt, f64_gt},     {f64_le, f64_ge},     {f32_add, f32_add},   {f32_mul, f32_mul},
    {f64_add, f64_add},   {f64_mul, f64_mul},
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

// The values for which `value comparison constant` is true, if that is an i32 comparison and there
// are any.
constexpr std::optional<Range> range_of(rt::Opcode comparison, uint32_t constant) {
  using enum rt::Opcode;
  const bool is_signed = comparison == i32_lt_s || comparison == i32_le_s ||
                         comparison == i32_gt_s || comparison == i32_ge_s;
  const uint32_t least = is_signed ? static_cast<uint32_t>(INT32_MIN) : 0;
  const uint32_t greatest = least - 1;
  const auto from_to = [](uint32_t first, uint32_t last) {
    return std::optional(Range{first, last - first});
  };
  switch (comparison) {
    case i32_eq:
      return from_to(constant, constant);
    case i32_ne:
      return from_to(constant + 1, constant - 1);
    case i32_lt_s:
    case i32_lt_u:
      return constant == least ? std::nullopt : from_to(least, constant - 1);
    case i32_le_s:
    case i32_le_u:
      return from_to(least, constant);
    case i32_gt_s:
    case i32_gt_u:
      return constant == greatest ? std::nullopt : from_to(constant + 1, greatest);
    case i32_ge_s:
    case i32_ge_u:
      return from_to(constant, greatest);
    default:
      return std::nullopt;
  }
}

}  // namespace backstop::interp
