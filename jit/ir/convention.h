// The calling convention of compiled code, as far as it is the same on every processor. A
// processor's folder only says which registers play these parts (its registers.h).
//
// Values are counted in slots, as in Context::transfer: one for most, and two for a vector.
//
//   Arguments   The first `register_argument_slots` are in registers. The others keep their places
//               in Context::transfer, where the callee reads them before it calls anything.
//   Results     Likewise, with `register_result_slots`.
//   Throwing    The callee returns with a flag set, and the exception in Context::pending.
//   Pinned      Two registers hold the instance and the base of its memory 0. A call by reference
//               passes the FunctionInstance too, and its callee switches both if it must.
//   Traps       All compiled frames of the activation are dropped in one step.
//
// No argument is ever on the stack. So a frame has a fixed size and needs no frame pointer, a tail
// call is a jump whatever the two signatures, and two stubs adapt every signature to the convention
// of the interpreter and the host (runtime/store/context.h). The price is a load for each argument
// past the registers.
//
// For example, (param i32 f64 v128 i64 i32 i32) has seven slots. The last i32 travels in
// transfer[6], and the rest in registers.
#pragma once

#include <cstdint>

namespace backstop::jit::ir {

inline constexpr uint32_t register_argument_slots = 6;
inline constexpr uint32_t register_result_slots = 1;

}  // namespace backstop::jit::ir
