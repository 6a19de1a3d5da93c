// One activation of the interpreter: a run of frames on the store's slot stack.
//
// Handlers keep the position in registers and jump from one to the next. For anything rare or
// slow, a handler saves the position here and returns with a Request, which `run` serves before it
// starts the handlers again. Of the accumulators, only the integer one survives this.

#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

#include "interp/function_code.h"
#include "runtime/module/trap_kind.h"
#include "runtime/store/context.h"
#include "runtime/store/instance.h"

namespace backstop::interp {

class Machine;

// Unlike rt::Vector, this is passed in a vector register.
using VectorRegister [[gnu::vector_size(16)]] = uint64_t;

// The arguments are the interpreter's registers: Registers (handlers/registers.h) names them.
using Handler = void (*)(const Word*, rt::Slot*, rt::Slot, uint8_t*, uint64_t, Machine*, float,
                         double, VectorRegister, float, double, VectorRegister) noexcept;

// What a handler calls last when it traps. Its arguments are where a handler has them already, so
// that each check adds only a few bytes.
void leave_with_trap(const Word* pc, rt::Slot* frame, rt::Slot kind, uint8_t* memory,
                     uint64_t memory_size, Machine* machine) noexcept;
void leave_out_of_bounds(const Word* pc, rt::Slot* frame, rt::Slot address, uint8_t* memory,
                         uint64_t memory_size, Machine* machine) noexcept;

// Reads a field, which may be aligned only as a Word is.
template <typename Field>
[[gnu::always_inline]] inline Field field_at(const Word* position) {
  Field field;
  std::memcpy(static_cast<void*>(&field), position, sizeof(Field));
  return field;
}

// Every call ends in these two fields, so they lie just before the address that it returns to.
struct CallFields {
  Word first_argument;
  Word first_result;

  static CallFields before(const Word* return_address) {
    return {return_address[-2], return_address[-1]};
  }
};

[[gnu::always_inline]] inline Link link_at(const rt::Slot* slots) {
  return {rt::pointer_from<const Word>(rt::Reference{slots[0]}),
          rt::pointer_from<rt::Slot>(rt::Reference{slots[1]}),
          rt::pointer_from<rt::FunctionInstance>(rt::Reference{slots[2]})};
}

[[gnu::always_inline]] inline void clear_batch(rt::Slot* slots) {
  std::memset(slots, 0, slots_per_clearing * sizeof(rt::Slot));
}

// Completes a frame that holds its arguments and has room for the rest.
[[gnu::always_inline]] inline void open_frame(rt::Slot* frame, const FunctionCode& code,
                                              const Word* return_pc, const rt::Slot* caller_frame,
                                              rt::FunctionInstance* const& caller) {
  rt::Slot* const link = frame + code.param_slots;
  link[0] = rt::raw(rt::reference_to(return_pc));
  link[1] = rt::raw(rt::reference_to(caller_frame));
  link[2] = rt::raw(rt::reference_to(caller));
  clear_batch(link + link_slots);
}

// Why the handlers have returned, and what they have left in the integer accumulator.
enum class Request : uint8_t {
  finish,
  change_instance,
  trap,       // A TrapKind.
  call,       // The callee. The step's fields have been read.
  tail_call,  // The callee.
  throw_new,
  throw_reference,  // The exception.
  stop_at_limit,
  stop_for_fuel,
  hot_call,
  hot_loop,
};

class Machine : private rt::Activation {
 public:
  explicit Machine(rt::Context& store_context);
  ~Machine();
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  rt::Outcome run(rt::FunctionInstance& callee) noexcept;

  bool can_enter(const rt::Slot* frame, const FunctionCode& code) const {
    const ptrdiff_t room = (slot_end_ - frame) * ptrdiff_t{sizeof(rt::Slot)};
    return room >= code.frame_bytes.load(std::memory_order_acquire) && !context.must_stop();
  }

  // Lets the collector see the current frame, and another activation begin above it.
  void expose(rt::Slot* frame) {
    context.stack.slot_top = frame + code_of(*at.function).frame_slots;
  }

  uint64_t memory_size() const {
    return memory_ != nullptr ? memory_->size.load(std::memory_order_relaxed) : 0;
  }

  // `at.function` is always current. `at.pc`, `at.frame` and `integer` are so outside the handlers.
  Link at{};
  rt::Slot integer = 0;
  Request request = Request::finish;
  rt::Instance* instance = nullptr;
  rt::Context& context;

 private:
  static void walk_frames(const rt::Activation& activation, rt::LiveFrames& frames);
  static void finish(const Word* pc, rt::Slot* frame, rt::Slot integer, uint8_t* memory,
                     uint64_t memory_size, Machine* machine, float f32, double f64,
                     VectorRegister v128, float previous_f32, double previous_f64,
                     VectorRegister previous_v128) noexcept;
  static const Word* exit_address();

  template <typename Field>
  Field read_field() {
    const auto field = field_at<Field>(at.pc);
    at.pc += word_count<Field>;
    return field;
  }

  Link caller() const { return link_at(at.frame + code_of(*at.function).param_slots); }

  void run_handlers();
  void serve_request();
  void raise(rt::TrapKind kind);
  void stop_at_limit();
  void go_on_if(rt::Outcome outcome);
  void call(rt::FunctionInstance& callee);
  void tail_call(rt::FunctionInstance& callee);
  void on_hot_call();
  void on_hot_loop();
  void throw_new();
  bool prepare(rt::FunctionInstance& callee, const rt::Slot* frame);
  void enter(rt::FunctionInstance& callee, rt::Slot* frame, Link link);
  void call_out(rt::FunctionInstance& callee, rt::Instance* calling_instance);
  void leave_for(rt::FunctionInstance& callee, Link link);
  void unwind();
  void land(const Translation& translation, rt::ClauseId id);

  rt::Slot* const first_slot_;
  const rt::Slot* const slot_end_;
  const rt::MemoryInstance* memory_ = nullptr;  // The instance's memory 0.
  std::optional<rt::Outcome> outcome_;
};

}  // namespace backstop::interp
