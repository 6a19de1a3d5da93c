// How a value is held in a register or a slot: its type, with all references made one.

#pragma once

#include <cstdint>

namespace backstop::rt {

enum class Representation : uint8_t { i32, i64, f32, f64, v128, ref };

}  // namespace backstop::rt
