// How a value is held in a register or a slot: its type, with all references made one.

#pragma once

#include <cstdint>

namespace backstop::rt {

enum class Representation : uint8_t { i32, i64, f32, f64, v128, ref };

// Outside compiled code a value lies in slots of this many bytes (runtime/numeric/slot.h).
inline constexpr uint32_t slot_size = 8;
inline constexpr uint32_t max_slots_per_value = 2;

constexpr uint32_t slot_count(Representation representation) {
  return representation == Representation::v128 ? max_slots_per_value : 1;
}

}  // namespace backstop::rt
