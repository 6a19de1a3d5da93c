// The machine code that all compiled functions share: the adapters to and from the rest of the
// engine, and the ways to trap. Each processor's folder writes its own, once for the process.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "jit/ir/operation.h"
#include "runtime/module/trap_kind.h"
#include "runtime/store/instance.h"

namespace backstop::jit::backend {

enum class Stub : uint32_t {
  // The Invoker of a compiled function. The second loads floats too, and gives a FloatOutcome.
  enter,
  enter_with_floats,
  // The native entry of a function that is not compiled: calls its `invoke`. The second has less to
  // do, and is for one without floats that takes at most `few_integers`.
  exit,
  exit_with_few_integers,
  // From the checked entry of a function of another instance. Its frame is the caller's instance.
  switch_instance,
  // Adds the site that an emitter's load_site has put in the scratch register to the pending
  // exception's trail, and returns as a function that throws does. It takes and updates the
  // registers of such a return.
  propagate,
  // The rest of that, once taking one from the trail's room has left less than none.
  propagate_in_tail,
  // Like `propagate`, but it takes a code offset, finds the trail itself, and keeps every register
  // that is allocated.
  leave_frame,
  // The checkpoints of runtime/exec/checkpoint.h. If one returns, it has kept every register that
  // is allocated. The first two are called before the function has a frame, and the second is told
  // where that would end.
  entry_limit,
  large_frame_limit,
  loop_limit,
  out_of_fuel,

  // Return addresses within the stubs, at which the frame walker stops or changes instance.
  enter_return,
  switch_return,

  // A trap that has a subject gets it in the scratch register.
  first_trap,
  first_operation = first_trap + rt::raw(rt::TrapKind::host) + 1,
};

constexpr Stub trap_stub(rt::TrapKind kind) {
  return Stub{rt::raw(Stub::first_trap) + rt::raw(kind)};
}
constexpr bool has_subject(rt::TrapKind kind) {
  return kind == rt::TrapKind::memory_out_of_bounds ||
         kind == rt::TrapKind::indirect_call_type_mismatch;
}
constexpr Stub operation_stub(ir::Operation operation) {
  return Stub{rt::raw(Stub::first_operation) + rt::raw(operation)};
}

inline constexpr uint32_t few_integers = 3;

struct FloatOutcome {
  rt::Outcome outcome;
  double first_result;
};

// A run of compiled frames, on the stack just above them. The stubs fill it in.
struct CompiledActivation {
  rt::Activation link;
  // While it is calling out or trapping: the frame of the stub, and the instance that called it.
  const uintptr_t* exit_stack;
  const rt::Instance* exit_instance;
};

// Appends the frames of an activation. The innermost return address lies `stub_frame_words` above
// its exit_stack, and each frame's own just above that frame.
void walk_frames(const rt::Activation& link, rt::LiveFrames& frames, size_t stub_frame_words);

// The function that an operation's stub calls, and whether that needs the activation ready to walk.
uintptr_t function_of(ir::Operation operation);
constexpr bool walks_frames(ir::Operation operation) {
  return operation == ir::Operation::observe_throw || operation == ir::Operation::record_stop;
}

// For the exit stub, which has stored the general argument registers. Those slots that hold floats
// are in `vectors` instead.
rt::Outcome exit_with_floats(rt::Context& context, rt::FunctionInstance& callee,
                             rt::Instance* caller, const rt::Slot* vectors) noexcept;

struct AssembledStubs {
  std::vector<uint8_t> bytes;
  std::vector<size_t> offsets;  // By Stub.

  void mark(Stub stub, size_t offset);
};

// For listings.
std::string name_of(Stub stub);

// Throws std::system_error the first time if there is no code space.
const uint8_t* address_of(Stub stub);

}  // namespace backstop::jit::backend
