// Appends numbers and opcodes in the binary format, in their shortest encodings.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/module/opcode.h"

namespace backstop::rt {

namespace leb128 {

inline constexpr unsigned digit_bits = 7;
inline constexpr uint8_t continuation_bit = 1U << digit_bits;
inline constexpr uint8_t digit_mask = continuation_bit - 1;

}  // namespace leb128

// `bytes` is a vector or a string.
void write_unsigned(auto& bytes, uint64_t value) {
  for (; value > leb128::digit_mask; value >>= leb128::digit_bits) {
    bytes.push_back((value & leb128::digit_mask) | leb128::continuation_bit);
  }
  bytes.push_back(value);
}

inline void write_signed(std::vector<uint8_t>& bytes, int64_t value) {
  constexpr int64_t sign_bit = leb128::continuation_bit / 2;
  for (; value < -sign_bit || value >= sign_bit; value >>= leb128::digit_bits) {
    bytes.push_back((value & leb128::digit_mask) | leb128::continuation_bit);
  }
  bytes.push_back(value & leb128::digit_mask);
}

inline void write_opcode(std::vector<uint8_t>& bytes, Opcode opcode) {
  const OpcodeInfo& facts = info(opcode);
  if (facts.prefix == no_prefix) {
    bytes.push_back(facts.code);
  } else {
    bytes.push_back(facts.prefix);
    write_unsigned(bytes, facts.code);
  }
}

}  // namespace backstop::rt
