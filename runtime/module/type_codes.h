// The bytes that stand for types in the binary format.
#pragma once

#include <array>
#include <cstdint>

#include "runtime/module/indices.h"
#include "runtime/module/types.h"

namespace backstop::rt::type_code {

inline constexpr uint8_t empty_block = 0x40;
inline constexpr uint8_t group = 0x4E;
inline constexpr uint8_t final_subtype = 0x4F;
inline constexpr uint8_t subtype = 0x50;

// Definitions.
inline constexpr uint8_t array = 0x5E;
inline constexpr uint8_t structure = 0x5F;
inline constexpr uint8_t function = 0x60;

// A heap type follows.
inline constexpr uint8_t nullable_reference = 0x63;
inline constexpr uint8_t reference = 0x64;

inline constexpr uint8_t i16 = 0x77;
inline constexpr uint8_t i8 = 0x78;

// In the order of Representation.
inline constexpr std::array<uint8_t, 5> numbers{0x7F, 0x7E, 0x7D, 0x7C, 0x7B};
// In the order of AbstractType. As a value type, each is the nullable reference.
inline constexpr std::array<uint8_t, 12> abstract_types{0x70, 0x73, 0x6F, 0x72, 0x6E, 0x6D,
                                                        0x6C, 0x6B, 0x6A, 0x71, 0x69, 0x74};

constexpr uint8_t of(Representation number) {
  return numbers.at(raw(number));
}

constexpr uint8_t of(AbstractType type) {
  return abstract_types.at(raw(type));
}

}  // namespace backstop::rt::type_code
