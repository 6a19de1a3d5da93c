// The stubs of jit/backend/stubs.h for AArch64. The procedure call standard returns a FloatOutcome,
// and an operation's result with its kind of trap, in x0 and x1. large_frame_limit is told the
// frame's end in x16.

#include <array>
#include <bit>
#include <cstddef>

#include "jit/arm64/instructions.h"
#include "jit/arm64/trail.h"
#include "jit/backend/processor.h"
#include "jit/backend/stub_writer.h"
#include "jit/code/frame_registry.h"
#include "runtime/exec/checkpoint.h"
#include "runtime/exec/trap.h"

namespace backstop::jit::arm64 {
namespace {

using asmjit::Label;
using backend::CompiledActivation;
using backend::Stub;
using rt::Context;
using rt::FunctionInstance;
using rt::Outcome;

// A stub's frame record has the frame pointer below the return address.
constexpr size_t stub_frame_words = 1;

void walk(const rt::Activation& activation, rt::LiveFrames& frames) {
  backend::walk_frames(activation, frames, stub_frame_words);
}

// `links` lie just below the frame of the function that traps: the address within it, and above
// that reg::kept_link. If it has no frame, that is its return address, where a walk expects one.
Outcome trap_at(const rt::Instance& trapping, rt::TrapKind kind, uintptr_t* links) noexcept {
  if (FrameRegistry::instance().find(links[0]).first->frame_size != 0) {
    links[1] = links[0];
    ++links;
  }
  auto& activation = reinterpret_cast<CompiledActivation&>(*trapping.context->stack.activation);
  activation.exit_stack = links - stub_frame_words;
  activation.exit_instance = &trapping;
  return rt::raise_trap(*trapping.context, kind);
}

class StubWriter : public backend::StubWriterBase<StubWriter, Assembler> {
  friend StubWriterBase;

  static constexpr uint32_t entry_alignment = 16;
  // Callee-saved for C++, and those that are so only for compiled code.
  static constexpr auto saved_for_host =
      reg::numbered(reg::x, std::array{19, 20, 21, 22, 23, 24, 25, 26, 27, 28});
  static constexpr auto saved_for_guest = reg::numbered(reg::x, std::array{14, 15});
  static constexpr a64::Gp temporary = a64::x9;

  static a64::Mem innermost_activation() {
    return address_at(context, offsetof(Context, stack) + offsetof(rt::Stack, activation));
  }

  static a64::Mem transfer_slot(const a64::Gp& from, size_t slot) {
    return address_at(from, offsetof(Context, transfer) + slot * sizeof(rt::Slot));
  }

  template <typename Function>
  void call_host(Function function) {
    a_.mov(helper, reinterpret_cast<uintptr_t>(function));
    a_.blr(helper);
  }

  void push(const a64::Gp& low, const a64::Gp& high) {
    a_.stp(low, high, a64::ptr_pre(a64::sp, -pair_size));
  }
  void pop(const a64::Gp& low, const a64::Gp& high) {
    a_.ldp(low, high, a64::ptr_post(a64::sp, pair_size));
  }

  // An even number of one class.
  void push_all(std::span<const Register> registers) {
    for (; !registers.empty(); registers = registers.subspan(2)) {
      if (reg::is_vector(registers[0])) {
        a_.emit(Inst::kIdStp_v, register_operand(registers[0], Shape::q),
                register_operand(registers[1], Shape::q), a64::ptr_pre(a64::sp, -2 * vector_bytes));
      } else {
        push(gp(registers[0]), gp(registers[1]));
      }
    }
  }

  void pop_all(std::span<const Register> registers) {
    for (; !registers.empty(); registers = registers.first(registers.size() - 2)) {
      const std::span<const Register> pair = registers.last(2);
      if (reg::is_vector(pair[0])) {
        a_.emit(Inst::kIdLdp_v, register_operand(pair[0], Shape::q),
                register_operand(pair[1], Shape::q), a64::ptr_post(a64::sp, 2 * vector_bytes));
      } else {
        pop(gp(pair[0]), gp(pair[1]));
      }
    }
  }

  void open_frame(std::span<const Register> saved, const a64::Gp& return_address = link) {
    push(frame_pointer, return_address);
    a_.mov(frame_pointer, a64::sp);
    push_all(saved);
  }

  void close_frame(std::span<const Register> saved, const a64::Gp& return_address = link) {
    pop_all(saved);
    pop(frame_pointer, return_address);
  }

  // Makes the activation ready to walk.
  void record_exit() {
    static_assert(offsetof(CompiledActivation, exit_instance) ==
                  offsetof(CompiledActivation, exit_stack) + word_size);
    a_.ldr(temporary, innermost_activation());
    a_.stp(frame_pointer, instance,
           address_at(temporary, offsetof(CompiledActivation, exit_stack)));
  }

  void load_integer_arguments() {
    for (uint32_t slot = 0; slot < ir::register_argument_slots; slot += 2) {
      a_.ldp(a64::x(slot), a64::x(slot + 1), transfer_slot(context, slot));
    }
  }

  // A slot is loaded into both registers that could be meant.
  void load_float_arguments(const a64::Gp& from) {
    for (uint32_t slot = 0; slot < ir::register_argument_slots; slot += 2) {
      a_.ldp(a64::d(slot), a64::d(slot + 1), transfer_slot(from, slot));
    }
  }

  void load_memory_base() {
    a_.ldr(memory_base, address_at(instance, offsetof(rt::Instance, memory_base)));
  }

  void load_callee_instance() {
    a_.ldr(instance, address_at(scratch, offsetof(FunctionInstance, instance)));
    load_memory_base();
  }

  void enter() {
    static_assert(sizeof(CompiledActivation) % pair_size == 0);
    static_assert(offsetof(rt::Activation, previous) == offsetof(rt::Activation, walk) + word_size);
    static_assert(raw(Outcome::returned) == 0 && raw(Outcome::threw) == 1);
    const Label leave = a_.newLabel();
    begin(Stub::enter_with_floats);
    load_float_arguments(a64::x0);
    mark(Stub::enter);
    open_frame(saved_for_host);
    a_.mov(context, a64::x0);
    a_.mov(scratch, a64::x1);
    a_.sub(a64::sp, a64::sp, sizeof(CompiledActivation));
    a_.mov(helper, reinterpret_cast<uintptr_t>(&walk));
    a_.ldr(temporary, innermost_activation());
    a_.stp(helper, temporary, address_at(a64::sp, offsetof(rt::Activation, walk)));
    a_.mov(temporary, a64::sp);
    a_.str(temporary, innermost_activation());
    load_callee_instance();
    load_integer_arguments();
    a_.enter_callee(/*returns=*/true);
    mark(Stub::enter_return);
    a_.str(a64::x0, transfer_slot(context, 0));
    a_.cset(a64::w0, raw(Processor::threw));
    a_.fmov(a64::x1, a64::d0);
    a_.bind(leave);
    a_.ldr(temporary, address_at(a64::sp, offsetof(rt::Activation, previous)));
    a_.str(temporary, innermost_activation());
    a_.add(a64::sp, a64::sp, sizeof(CompiledActivation));
    close_frame(saved_for_host);
    a_.ret(link);

    a_.bind(abort_);
    a_.ldr(temporary, innermost_activation());
    a_.mov(a64::sp, temporary);
    a_.mov(a64::w0, raw(Outcome::aborted));
    a_.b(leave);
  }

  // Stores at least `slots` general argument registers, and loads the arguments of an Invoker.
  void prepare_invoker(uint32_t slots) {
    open_frame(saved_for_guest);
    record_exit();
    for (uint32_t slot = 0; slot < slots; slot += 2) {
      a_.stp(a64::x(slot), a64::x(slot + 1), transfer_slot(context, slot));
    }
    a_.mov(a64::x0, context);
    a_.mov(a64::x1, scratch);
    a_.mov(a64::x2, instance);
  }

  void invoke_with_floats() {
    constexpr uint32_t size = ir::register_argument_slots * word_size;
    static_assert(size % pair_size == 0);
    a_.sub(a64::sp, a64::sp, size);
    for (uint32_t slot = 0; slot < ir::register_argument_slots; slot += 2) {
      a_.stp(a64::d(slot), a64::d(slot + 1), address_at(a64::sp, size_t{slot} * word_size));
    }
    a_.mov(a64::x3, a64::sp);
    call_host(&backend::exit_with_floats);
    a_.add(a64::sp, a64::sp, size);
  }

  void exit() {
    const Label invoke = a_.newLabel();
    const Label invoked = a_.newLabel();
    const Label not_returned = a_.newLabel();
    const Label not_threw = a_.newLabel();

    begin(Stub::exit);
    prepare_invoker(ir::register_argument_slots);
    a_.ldr(temporary, address_at(scratch, offsetof(rt::Object, type)));
    a_.ldrb(temporary.w(), address_at(temporary, offsetof(rt::DefinedType, has_floats)));
    a_.cbz(temporary.w(), invoke);
    invoke_with_floats();
    a_.b(invoked);

    begin(Stub::exit_with_few_integers);
    prepare_invoker(backend::few_integers);
    a_.bind(invoke);
    a_.ldr(helper, address_at(scratch, offsetof(FunctionInstance, invoke)));
    a_.blr(helper);
    a_.bind(invoked);
    close_frame(saved_for_guest);
    a_.cbnz(a64::w0, not_returned);
    a_.ldr(a64::x0, transfer_slot(context, 0));
    a_.fmov(a64::d0, a64::x0);
    a_.signal_outcome(/*throws=*/false);
    a_.ret(link);

    a_.bind(not_returned);
    a_.cmp(a64::w0, raw(Outcome::threw));
    a_.b_ne(not_threw);
    trail::load(a_);
    a_.signal_outcome(/*throws=*/true);
    a_.ret(link);

    // A tail call has left this frame first, so tiers can alternate for ever.
    a_.bind(not_threw);
    a_.cmp(a64::w0, raw(Outcome::tail_call));
    a_.b_ne(abort_);
    a_.ldr(scratch, address_at(context, offsetof(Context, tail_callee)));
    load_integer_arguments();
    load_float_arguments(context);
    a_.enter_callee(/*returns=*/false);
  }

  void switch_instance() {
    const Label returned = a_.newLabel();
    const Label proceed = a_.newLabel();
    begin(Stub::switch_instance);
    // After a tail call the frame may be here already, and a second would make the stack grow.
    a_.adr(helper, returned);
    a_.cmp(link, helper);
    a_.b_eq(proceed);
    push(instance, link);
    a_.bl(proceed);
    a_.bind(returned);
    mark(Stub::switch_return);
    pop(instance, link);
    load_memory_base();
    trail::load_first_site(a_);
    a_.ret(link);

    a_.bind(proceed);
    load_callee_instance();
    a_.enter_callee(/*returns=*/false);
  }

  void propagate() {
    const Label is_full = a_.newLabel();
    begin(Stub::leave_frame);
    trail::load(a_);
    a_.add(scratch, scratch, trail::first_site);
    mark(Stub::propagate);
    trail::append_and_return(a_, is_full);
    a_.bind(is_full);
    mark(Stub::propagate_in_tail);
    trail::append_in_tail_and_return(a_);
  }

  // The position is in x16, and the walk begins at `first_return`. The registers lie on the stack
  // meanwhile, for the collector too.
  template <typename Stop>
  void checkpoint(Stop* stop, const a64::Gp& first_return) {
    constexpr auto saved = reg::numbered(
        reg::x, std::array{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 30});
    open_frame(saved, first_return);
    push_all(vector_order);
    record_exit();
    a_.mov(a64::x0, context);
    a_.mov(a64::x1, scratch);
    call_host(stop);
    a_.cbnz(a64::w0, abort_);
    pop_all(vector_order);
    close_frame(saved, first_return);
    a_.ret(link);
  }

  void checkpoints() {
    begin(Stub::entry_limit);
    a_.mov(scratch, a64::sp);
    mark(Stub::large_frame_limit);
    checkpoint(&rt::stop_at_limit, gp(reg::kept_link));

    begin(Stub::loop_limit);
    a_.mov(scratch, a64::sp);
    checkpoint(&rt::stop_at_limit, link);
    begin(Stub::out_of_fuel);
    checkpoint(&rt::stop_for_fuel, link);
  }

  void trap(rt::TrapKind kind) {
    if (backend::has_subject(kind)) {
      a_.str(scratch, address_at(context, offsetof(Context, trap_subject)));
    }
    a_.mov(a64::w1, raw(kind));
    a_.b(trap_);
  }

  void raise_trap() {
    push(link, gp(reg::kept_link));
    a_.mov(a64::x0, instance);
    a_.mov(a64::x2, a64::sp);
    call_host(&trap_at);
    a_.b(abort_);
  }

  void return_pending_if_boxed() {
    const Label is_scratch = a_.newLabel();
    a_.ldr(temporary, address_at(context, offsetof(Context, pending)));
    a_.ldr(helper, address_at(temporary, offsetof(rt::Exception, next)));
    a_.cbnz(helper, is_scratch);
    a_.mov(a64::x0, temporary);
    a_.ret(link);
    a_.bind(is_scratch);
  }

  void call_operation(ir::Operation id) {
    open_frame(saved_for_guest);
    if (backend::walks_frames(id)) {
      record_exit();
    }
    call_host(backend::function_of(id));
    close_frame(saved_for_guest);
    a_.cbnz(a64::w1, trap_);
    a_.ret(link);
  }
};

}  // namespace
}  // namespace backstop::jit::arm64

namespace backstop::jit::backend {

AssembledStubs assemble_stubs() {
  return arm64::StubWriter{}.write();
}

}  // namespace backstop::jit::backend
