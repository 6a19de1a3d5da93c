// The registers of AArch64, and their parts in the calling convention (jit/ir/convention.h).
//
//   x26, x27, x28         pinned: the Context, the instance, and the base of its memory 0
//   x16, v31              scratch; x16 holds the FunctionInstance in a call by reference
//   x17, v30              the emitter's own, within one instruction or move; veneers change x17
//   x11 to x13            addresses in memory 0 that were used lately (pointer_cache.h)
//   x14 x15 x19-x25 x29   callee-saved
//   x0 to x5              argument slots 0 to 5 if they hold integers or references
//   v0 to v5              the same slots if they hold floats
//   x0 or v0              result slot 0
//   carry flag            set on return if the callee threw
//   x11, x12, x13         with that: the sites of the pending exception's trail, the room in it,
//                         and the instance's first site
//
// Arm's procedure call standard (AAPCS64) leaves x18 to the platform, and has C++ expect v8 to v15
// to be kept. Compiled code uses none of them, so entering it need not save them.
//
// A frame is the return address, the callee-saved registers that the function uses, and its spill
// slots, in a multiple of 16 bytes. Its size is fixed, so it needs no frame pointer; for a
// profiler, x29 can be kept as one. A function that would save nothing else has no frame, and
// leaves its return address in x30.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "jit/ir/convention.h"
#include "jit/regalloc/machine_function.h"

namespace backstop::jit::arm64 {

using regalloc::Register;

// Numbered as the processor does, with the vector registers after the general ones.
namespace reg {
inline constexpr uint8_t per_class = 32;

constexpr Register x(uint32_t number) {
  return static_cast<Register>(number);
}
constexpr Register v(uint32_t number) {
  return static_cast<Register>(per_class + number);
}
constexpr bool is_vector(Register reg) {
  return raw(reg) >= per_class;
}

// Keeps the return address of a function that calls a stub while it has no frame.
inline constexpr Register kept_link = x(9);
inline constexpr std::array pointers{x(11), x(12), x(13)};
inline constexpr Register trail_sites = pointers[0];
inline constexpr Register trail_room = pointers[1];
inline constexpr Register first_site = pointers[2];
inline constexpr Register scratch = x(16);
inline constexpr Register helper = x(17);
inline constexpr Register context = x(26);
inline constexpr Register instance = x(27);
inline constexpr Register memory_base = x(28);
inline constexpr Register frame_pointer = x(29);
inline constexpr Register link = x(30);
inline constexpr Register stack_pointer = x(31);
inline constexpr Register vector_helper = v(30);
inline constexpr Register vector_scratch = v(31);

template <size_t count>
constexpr std::array<Register, count> numbered(Register (*of_class)(uint32_t),
                                               const std::array<int, count>& numbers) {
  std::array<Register, count> registers{};
  std::ranges::transform(numbers, registers.begin(), of_class);
  return registers;
}
}  // namespace reg

constexpr Register argument_register(uint32_t slot, ir::Type type) {
  return is_integer(type) ? reg::x(slot) : reg::v(slot);
}
constexpr Register result_register(ir::Type type) {
  return argument_register(0, type);
}

// Caller-saved first, and among them the least likely to be wanted for an argument. The frame
// pointer is last.
inline constexpr auto general_order = reg::numbered(
    reg::x, std::array{8, 9, 10, 7, 6, 5, 4, 3, 2, 1, 0, 19, 20, 21, 22, 23, 24, 25, 14, 15, 29});
inline constexpr auto vector_order = reg::numbered(
    reg::v,
    std::array{0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29});
inline constexpr size_t caller_saved_count = 11;

constexpr regalloc::RegisterFile register_file_of(std::span<const Register> general) {
  const regalloc::RegisterClass callee_saved{general.subspan(caller_saved_count), reg::scratch};
  return {.general = {general, reg::scratch},
          .vector = {vector_order, reg::vector_scratch},
          .callee_saved = callee_saved.all()};
}

inline constexpr regalloc::RegisterFile register_file = register_file_of(general_order);
inline constexpr regalloc::RegisterFile register_file_without_frame_pointer =
    register_file_of(std::span{general_order}.first(general_order.size() - 1));

}  // namespace backstop::jit::arm64
