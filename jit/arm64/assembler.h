// The registers of registers.h as asmjit operands, and an assembler that takes offsets of any size.
#pragma once

#if __has_include(<asmjit/a64.h>)
#include <asmjit/a64.h>
#else
// Debian 12's release does not install that header, only those that it gathers.
#include <asmjit/arm.h>
#include <asmjit/arm/a64assembler.h>
#include <asmjit/arm/a64utils.h>
#endif

#include <cstddef>
#include <cstdint>

#include "jit/arm64/registers.h"
#include "jit/arm64/shape.h"
#include "jit/backend/assembly.h"

namespace backstop::jit::arm64 {

namespace a64 = asmjit::a64;

using backend::word_size;
using Inst = a64::Inst;
using Mnemonic = Inst::Id;

inline constexpr uint32_t instruction_size = 4;
inline constexpr int32_t pair_size = 2 * word_size;  // Also the alignment of the stack.

constexpr a64::Gp gp(Register reg) {
  return a64::x(raw(reg));
}
asmjit::Operand register_operand(Register reg, Shape shape, uint8_t lane = no_lane);

inline constexpr a64::Gp scratch = gp(reg::scratch);
inline constexpr a64::Gp helper = gp(reg::helper);
inline constexpr a64::Gp context = gp(reg::context);
inline constexpr a64::Gp instance = gp(reg::instance);
inline constexpr a64::Gp memory_base = gp(reg::memory_base);
inline constexpr a64::Gp frame_pointer = gp(reg::frame_pointer);
inline constexpr a64::Gp link = gp(reg::link);

// For an offset that is known to fit.
inline a64::Mem address_at(const a64::Gp& base, size_t offset) {
  return a64::ptr(base, static_cast<int32_t>(offset));
}

// `add`, `sub` and `cmp` take this many bits, which may be shifted left by as many.
inline constexpr unsigned immediate_bits = 12;
inline constexpr uint64_t low_immediate = (uint64_t{1} << immediate_bits) - 1;
inline constexpr uint64_t high_immediate = low_immediate << immediate_bits;

constexpr bool is_arithmetic_immediate(uint64_t number) {
  return (number & ~low_immediate) == 0 || (number & ~high_immediate) == 0;
}
constexpr bool is_two_immediates(uint64_t number) {
  return number <= (high_immediate | low_immediate);
}

// The member of a family of accesses that takes `size` bytes.
struct BySize {
  Mnemonic byte;
  Mnemonic half;
  Mnemonic whole;

  constexpr Mnemonic of(uint8_t size) const {
    if (size == sizeof(uint8_t)) {
      return byte;
    }
    return size == sizeof(uint16_t) ? half : whole;
  }
};

// No member changes the flags unless it says so. Each may change x17, and x16 if it is given x17.
class Assembler : public a64::Assembler {
 public:
  void add_offset(const a64::Gp& to, const a64::Gp& from, int64_t offset);
  // An address that a load or store of `size` bytes can take.
  a64::Mem reach(const a64::Gp& base, uint32_t offset, uint32_t size);

  // stlxr of `size` bytes.
  void store_exclusive(uint8_t size, const a64::Gp& has_failed, const a64::Gp& value,
                       const a64::Mem& address);

  // Sets the flags with which a function returns.
  void signal_outcome(bool throws);
  // Calls or jumps to the native entry of the FunctionInstance in x16.
  void enter_callee(bool returns);
};

using Assembly = backend::Assembly<Assembler>;

}  // namespace backstop::jit::arm64
