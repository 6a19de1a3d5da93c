// The machine code that all compiled functions share: the adapters to and from the rest of the
// engine, and the ways to trap. It is generated once for the process.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "jit/ir/operation.h"
#include "runtime/module/trap_kind.h"
#include "runtime/store/instance.h"

namespace backstop::jit::x64 {

enum class Stub : uint32_t {
  // The Invoker of a compiled function. The second loads floats too, and leaves one in xmm0.
  enter,
  enter_with_floats,
  // The native entry of a function that is not compiled: calls its `invoke`. The second has less to
  // do, and is for one without floats that takes at most `few_integers`.
  exit,
  exit_with_few_integers,
  // From the checked entry of a function of another instance. Its frame is the caller's instance.
  switch_instance,
  // Adds the code offset in r11d to the pending exception's trail. Keeps all other registers.
  leave_frame,
  // The same, and then a return that throws: a function jumps here after its epilogue. It takes
  // and updates the registers of such a return.
  propagate,
  // The checkpoints of runtime/exec/checkpoint.h. Each keeps every register but r11, if it returns.
  // The first two are called before the function has a frame, and the second with its end in
  // `memory_base`.
  entry_limit,
  large_frame_limit,
  loop_limit,
  out_of_fuel,

  // Return addresses within the stubs, at which the frame walker stops or changes instance.
  enter_return,
  switch_return,

  // A trap that has a subject gets it in r11.
  first_trap,
  first_operation = first_trap + rt::raw(rt::TrapKind::host) + 1,
};

constexpr Stub trap_stub(rt::TrapKind kind) {
  return Stub{rt::raw(Stub::first_trap) + rt::raw(kind)};
}
constexpr Stub operation_stub(ir::Operation operation) {
  return Stub{rt::raw(Stub::first_operation) + rt::raw(operation)};
}

inline constexpr uint32_t few_integers = 3;

// The words that a stub saves below its return address before it calls C++.
inline constexpr int stub_frame_words = 3;

// A run of compiled frames, on the stack just above them. The stubs fill it in.
struct CompiledActivation {
  rt::Activation link;
  // While it is calling out or trapping: the frame of the stub, and the instance that called it.
  const uintptr_t* exit_stack;
  const rt::Instance* exit_instance;
};

// For listings.
std::string name_of(Stub stub);

void walk(const rt::Activation& link, rt::LiveFrames& frames);

// These throw std::system_error the first time if there is no code space.
const uint8_t* address_of(Stub stub);
std::span<const uint8_t> code_of_stubs();

}  // namespace backstop::jit::x64
