// The registers of x86-64, and their parts in the calling convention (jit/ir/convention.h).
//
//   r14                        the instance, pinned
//   r15                        the base of its memory 0, pinned
//   r11, xmm15                 scratch; r11 holds the FunctionInstance in a call by reference
//   rbx rbp r12 r13 r10 r9     callee-saved
//   rdi rsi rdx rcx r8 rax     argument slots 0 to 5 if they hold integers or references
//   xmm0 to xmm5               the same slots if they hold floats
//   rax or xmm0                result slot 0
//   carry flag                 set on return if the callee threw
//   rax, rdx                   with it: the pending exception, and the room in its trail
//
// A frame is the return address, the callee-saved registers that the function uses, and its spill
// slots. Its size is fixed, so it needs no frame pointer, and the stack is aligned only for C++.
// For a profiler, rbp can be kept as one all the same.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "jit/ir/convention.h"
#include "jit/regalloc/machine_function.h"

namespace backstop::jit::x64 {

using regalloc::Register;

// Numbered as the processor does, with the vector registers after the general ones.
namespace reg {
inline constexpr Register rax{0};
inline constexpr Register rcx{1};
inline constexpr Register rdx{2};
inline constexpr Register rbx{3};
inline constexpr Register rsp{4};
inline constexpr Register rbp{5};
inline constexpr Register rsi{6};
inline constexpr Register rdi{7};
inline constexpr Register r8{8};
inline constexpr Register r9{9};
inline constexpr Register r10{10};
inline constexpr Register r12{12};
inline constexpr Register r13{13};

inline constexpr Register scratch{11};
inline constexpr Register instance{14};
inline constexpr Register memory_base{15};
inline constexpr Register thrown = rax;
inline constexpr Register trail_room = rdx;

inline constexpr uint8_t per_class = 16;
constexpr Register xmm(uint32_t number) {
  return static_cast<Register>(per_class + number);
}
constexpr bool is_vector(Register reg) {
  return raw(reg) >= per_class;
}
inline constexpr Register vector_scratch = xmm(per_class - 1);
}  // namespace reg

inline constexpr std::array<Register, ir::register_argument_slots> integer_arguments{
    reg::rdi, reg::rsi, reg::rdx, reg::rcx, reg::r8, reg::rax};

constexpr Register argument_register(uint32_t slot, ir::Type type) {
  return is_integer(type) ? integer_arguments[slot] : reg::xmm(slot);
}
constexpr Register result_register(ir::Type type) {
  return is_integer(type) ? reg::rax : reg::xmm(0);
}

// Caller-saved first, and among them the least likely to be wanted for an argument.
inline constexpr std::array general_order{reg::rax, reg::r8,  reg::rcx, reg::rdx,
                                          reg::rsi, reg::rdi, reg::rbx, reg::rbp,
                                          reg::r12, reg::r13, reg::r10, reg::r9};
inline constexpr auto vector_order = [] {
  std::array<Register, reg::per_class - 1> order{};
  for (uint32_t number = 0; number < order.size(); ++number) {
    order[number] = reg::xmm(number);
  }
  return order;
}();

inline constexpr regalloc::RegisterFile register_file{
    .general = {general_order, reg::scratch},
    .vector = {vector_order, reg::vector_scratch},
    .callee_saved = bit(reg::rbx) | bit(reg::rbp) | bit(reg::r12) | bit(reg::r13) | bit(reg::r10) |
                    bit(reg::r9)};

inline constexpr auto general_order_without_rbp = [] {
  std::array<Register, general_order.size() - 1> order{};
  std::ranges::remove_copy(general_order, order.begin(), reg::rbp);
  return order;
}();

inline constexpr regalloc::RegisterFile register_file_without_rbp{
    .general = {general_order_without_rbp, reg::scratch},
    .vector = register_file.vector,
    .callee_saved = register_file.callee_saved & ~bit(reg::rbp)};

}  // namespace backstop::jit::x64
