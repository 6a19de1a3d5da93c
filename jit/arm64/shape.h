// How an instruction sees a register: whole, as a scalar, or as lanes.
#pragma once

#include <array>
#include <climits>
#include <cstdint>

#include "jit/ir/function.h"

namespace backstop::jit::arm64 {

// Named as in assembly language: `h4` is v0.4h. Each group is in the order of its lanes' size.
enum class Shape : uint8_t { none, w, x, b, h, s, d, q, b8, h4, s2, b16, h8, s4, d2 };

inline constexpr uint8_t vector_bytes = sizeof(ir::VectorBits);
inline constexpr uint8_t no_lane = UINT8_MAX;

constexpr Shape shape_of(ir::Type type) {
  constexpr std::array shapes{Shape::none, Shape::w, Shape::x, Shape::s, Shape::d, Shape::b16};
  return shapes[raw(type)];
}

// The type that is enough to hold it.
constexpr ir::Type type_of(Shape shape) {
  for (const ir::Type type :
       {ir::Type::none, ir::Type::i32, ir::Type::i64, ir::Type::f32, ir::Type::f64}) {
    if (shape_of(type) == shape) {
      return type;
    }
  }
  return ir::Type::v128;
}

// For an access of `size` bytes.
constexpr Shape general_shape(uint8_t size) {
  return size == sizeof(uint64_t) ? Shape::x : Shape::w;
}

// The rest are for the shapes from b16 on, which fill a vector.

constexpr Shape lanes_of(unsigned size_log2) {
  return static_cast<Shape>(raw(Shape::b16) + size_log2);
}
constexpr unsigned lane_size_log2(Shape lanes) {
  return raw(lanes) - raw(Shape::b16);
}
constexpr unsigned lane_bits(Shape lanes) {
  return CHAR_BIT << lane_size_log2(lanes);
}
constexpr Shape narrower(Shape lanes) {
  return lanes_of(lane_size_log2(lanes) - 1);
}
constexpr Shape low_half(Shape lanes) {
  return static_cast<Shape>(raw(Shape::b8) + lane_size_log2(lanes));
}
constexpr Shape one_lane(Shape lanes) {
  return static_cast<Shape>(raw(Shape::b) + lane_size_log2(lanes));
}

}  // namespace backstop::jit::arm64
