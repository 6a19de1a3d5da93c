// The stubs of jit/backend/stubs.h for x86-64. The System V ABI returns a FloatOutcome in eax and
// xmm0, and large_frame_limit is told the frame's end in `memory_base`.

#include <array>
#include <cstddef>
#include <ranges>

#include "jit/backend/processor.h"
#include "jit/backend/stub_writer.h"
#include "jit/x64/assembler.h"
#include "jit/x64/trail.h"
#include "runtime/exec/checkpoint.h"
#include "runtime/exec/trap.h"
#include "runtime/store/instance.h"

namespace backstop::jit::x64 {
namespace {

using asmjit::Label;
using backend::CompiledActivation;
using backend::Stub;
using rt::Context;
using rt::FunctionInstance;
using rt::Outcome;

void walk(const rt::Activation& link, rt::LiveFrames& frames) {
  // What a stub saves below its return address before it calls C++.
  constexpr size_t stub_frame_words = 3;
  backend::walk_frames(link, frames, stub_frame_words);
}

x86::Mem transfer_slot(const x86::Gp& context, size_t slot) {
  return word_at(context, offsetof(Context, transfer) + slot * sizeof(rt::Slot));
}

class StubWriter : public backend::StubWriterBase<StubWriter, x86::Assembler> {
  friend StubWriterBase;

  static constexpr int32_t stack_alignment = 16;
  static constexpr uint32_t entry_alignment = 32;
  // Callee-saved for C++, and those that are so only for compiled code.
  static constexpr std::array saved_for_host{x86::rbx, x86::rbp, x86::r12,
                                             x86::r13, x86::r14, x86::r15};
  static constexpr x86::Gp context = x86::r10;
  static constexpr x86::Gp activation = x86::r9;

  static x86::Mem innermost_activation() {
    return word_at(context, offsetof(Context, stack) + offsetof(rt::Stack, activation));
  }

  template <typename Function>
  void call_host(Function function) {
    a_.mov(x86::rax, reinterpret_cast<uintptr_t>(function));
    a_.call(x86::rax);
  }

  void open_frame() {
    a_.push(context);
    a_.push(activation);
    a_.push(x86::rbp);
    a_.mov(x86::rbp, x86::rsp);
    a_.and_(x86::rsp, -stack_alignment);
  }

  void close_frame() {
    a_.leave();
    a_.pop(activation);
    a_.pop(context);
  }

  // Makes the activation ready to walk. Loads `context`.
  void record_exit() {
    a_.mov(context, word_at(instance, offsetof(rt::Instance, context)));
    a_.mov(activation, innermost_activation());
    a_.mov(word_at(activation, offsetof(CompiledActivation, exit_instance)), instance);
    a_.mov(word_at(activation, offsetof(CompiledActivation, exit_stack)), x86::rbp);
  }

  void load_integer_arguments(const x86::Gp& from) {
    for (uint32_t slot = 0; slot < integer_arguments.size(); ++slot) {
      a_.mov(gp(integer_arguments[slot]), transfer_slot(from, slot));
    }
  }

  // A slot is loaded into both registers that could be meant.
  void load_float_arguments(const x86::Gp& from) {
    for (uint32_t slot = 0; slot < ir::register_argument_slots; ++slot) {
      a_.vmovq(x86::xmm(slot), transfer_slot(from, slot));
    }
  }

  void load_callee_instance() {
    a_.mov(instance, word_at(scratch, offsetof(FunctionInstance, instance)));
    a_.mov(memory_base, word_at(instance, offsetof(rt::Instance, memory_base)));
  }

  static x86::Mem callee_entry() {
    return word_at(scratch, offsetof(FunctionInstance, native_entry));
  }

  void enter() {
    const Label leave = a_.newLabel();
    begin(Stub::enter_with_floats);
    load_float_arguments(x86::rdi);
    mark(Stub::enter);
    for (const x86::Gp& saved : saved_for_host) {
      a_.push(saved);
    }
    a_.mov(context, x86::rdi);
    a_.mov(scratch, x86::rsi);
    a_.sub(x86::rsp, sizeof(CompiledActivation));
    a_.mov(x86::rax, reinterpret_cast<uintptr_t>(&walk));
    a_.mov(word_at(x86::rsp, offsetof(rt::Activation, walk)), x86::rax);
    a_.mov(x86::rax, innermost_activation());
    a_.mov(word_at(x86::rsp, offsetof(rt::Activation, previous)), x86::rax);
    a_.mov(innermost_activation(), x86::rsp);
    load_callee_instance();
    load_integer_arguments(context);
    a_.call(callee_entry());
    mark(Stub::enter_return);
    a_.mov(transfer_slot(context, 0), x86::rax);
    static_assert(raw(Outcome::returned) == 0 && raw(Outcome::threw) == 1);
    a_.setc(x86::al);
    a_.movzx(x86::eax, x86::al);
    a_.bind(leave);
    a_.mov(scratch, word_at(x86::rsp, offsetof(rt::Activation, previous)));
    a_.mov(innermost_activation(), scratch);
    a_.add(x86::rsp, sizeof(CompiledActivation));
    for (auto saved = saved_for_host.rbegin(); saved != saved_for_host.rend(); ++saved) {
      a_.pop(*saved);
    }
    a_.ret();

    a_.bind(abort_);
    a_.mov(context, word_at(instance, offsetof(rt::Instance, context)));
    a_.mov(x86::rsp, innermost_activation());
    a_.mov(x86::eax, raw(Outcome::aborted));
    a_.jmp(leave);
  }

  // Stores the first `slots` general argument registers, and loads the arguments of an Invoker.
  void prepare_invoker(uint32_t slots) {
    open_frame();
    record_exit();
    for (uint32_t slot = 0; slot < slots; ++slot) {
      a_.mov(transfer_slot(context, slot), gp(integer_arguments[slot]));
    }
    a_.mov(x86::rdi, context);
    a_.mov(x86::rsi, scratch);
    a_.mov(x86::rdx, instance);
  }

  void exit() {
    const Label has_floats = a_.newLabel();
    const Label invoked = a_.newLabel();
    const Label not_returned = a_.newLabel();
    const Label not_threw = a_.newLabel();

    const Label invoke = a_.newLabel();
    begin(Stub::exit);
    prepare_invoker(integer_arguments.size());
    a_.mov(x86::rax, word_at(scratch, offsetof(rt::Object, type)));
    a_.cmp(x86::byte_ptr(x86::rax, offsetof(rt::DefinedType, has_floats)), 0);
    a_.je(invoke);
    a_.jmp(has_floats);

    begin(Stub::exit_with_few_integers);
    prepare_invoker(backend::few_integers);
    a_.bind(invoke);
    a_.call(word_at(scratch, offsetof(FunctionInstance, invoke)));
    a_.bind(invoked);
    a_.mov(context, word_at(instance, offsetof(rt::Instance, context)));
    a_.test(x86::eax, x86::eax);
    a_.jnz(not_returned);
    a_.mov(x86::rax, transfer_slot(context, 0));
    a_.vmovq(x86::xmm0, x86::rax);
    close_frame();
    a_.ret();

    a_.bind(not_returned);
    a_.cmp(x86::eax, raw(Outcome::threw));
    a_.jne(not_threw);
    close_frame();
    trail::load(a_);
    a_.stc();
    a_.ret();

    // A tail call leaves this frame first, so tiers can alternate for ever.
    a_.bind(not_threw);
    a_.cmp(x86::eax, raw(Outcome::tail_call));
    a_.jne(abort_);
    a_.mov(scratch, word_at(context, offsetof(Context, tail_callee)));
    load_integer_arguments(context);
    load_float_arguments(context);
    close_frame();
    a_.jmp(callee_entry());

    a_.bind(has_floats);
    static_assert(ir::register_argument_slots * word_size % stack_alignment == 0);
    a_.sub(x86::rsp, ir::register_argument_slots * word_size);
    for (uint32_t slot = 0; slot < ir::register_argument_slots; ++slot) {
      a_.vmovq(word_at(x86::rsp, size_t{slot} * word_size), x86::xmm(slot));
    }
    a_.mov(x86::rcx, x86::rsp);
    call_host(&backend::exit_with_floats);
    a_.jmp(invoked);
  }

  void switch_instance() {
    const Label returned = a_.newLabel();
    const Label proceed = a_.newLabel();
    begin(Stub::switch_instance);
    // After a tail call the frame may be here already, and a second would make the stack grow.
    a_.lea(memory_base, x86::ptr(returned));
    a_.cmp(word_at(x86::rsp, 0), memory_base);
    a_.je(proceed);
    a_.push(instance);
    a_.call(proceed);
    a_.bind(returned);
    mark(Stub::switch_return);
    a_.pop(instance);
    a_.mov(memory_base, word_at(instance, offsetof(rt::Instance, memory_base)));
    a_.ret();

    a_.bind(proceed);
    load_callee_instance();
    a_.jmp(callee_entry());
  }

  void propagate() {
    const Label start = a_.newLabel();
    const Label is_full = a_.newLabel();
    begin(Stub::propagate);
    a_.bind(start);
    trail::append_and_return(a_, [&] { a_.short_().js(is_full); });
    a_.bind(is_full);
    mark(Stub::propagate_in_tail);
    trail::append_in_tail_and_return(a_);

    begin(Stub::leave_frame);
    a_.push(trail::thrown);
    a_.push(trail::room);
    trail::load(a_);
    a_.call(start);
    a_.pop(trail::room);
    a_.pop(trail::thrown);
    a_.ret();
  }

  // The position is in `scratch`. The registers lie on the stack meanwhile, for the collector too.
  template <typename Stop>
  void checkpoint(Stop* stop, bool has_frame) {
    constexpr std::array<x86::Gp, 6> arguments{x86::rdi, x86::rsi, x86::rdx,
                                               x86::rcx, x86::r8,  x86::rax};
    constexpr int32_t vector_size = sizeof(ir::VectorBits);
    constexpr int32_t vectors_size = reg::per_class * vector_size;
    const auto vector_at = [](uint32_t number) {
      return x86::xmmword_ptr(x86::rsp, static_cast<int32_t>(number) * vector_size);
    };
    open_frame();
    record_exit();
    if (!has_frame) {
      // The walk begins with the function's caller.
      a_.add(word_at(activation, offsetof(CompiledActivation, exit_stack)), word_size);
    }
    for (const x86::Gp& saved : arguments) {
      a_.push(saved);
    }
    a_.sub(x86::rsp, vectors_size);
    for (uint32_t number = 0; number < reg::per_class; ++number) {
      a_.vmovups(vector_at(number), x86::xmm(number));
    }

    a_.mov(x86::rdi, context);
    a_.mov(x86::rsi, scratch);
    call_host(stop);
    a_.test(x86::eax, x86::eax);
    a_.jnz(abort_);

    for (uint32_t number = 0; number < reg::per_class; ++number) {
      a_.vmovups(x86::xmm(number), vector_at(number));
    }
    a_.add(x86::rsp, vectors_size);
    for (const x86::Gp& saved : arguments | std::views::reverse) {
      a_.pop(saved);
    }
    close_frame();
    a_.ret();
  }

  void checkpoints() {
    const Label without_frame = a_.newLabel();
    begin(Stub::large_frame_limit);
    a_.mov(scratch, memory_base);
    a_.jmp(without_frame);
    begin(Stub::entry_limit);
    a_.lea(scratch, x86::ptr(x86::rsp, word_size));
    a_.bind(without_frame);
    checkpoint(&rt::stop_at_limit, /*has_frame=*/false);

    begin(Stub::loop_limit);
    a_.lea(scratch, x86::ptr(x86::rsp, word_size));
    checkpoint(&rt::stop_at_limit, /*has_frame=*/true);
    begin(Stub::out_of_fuel);
    checkpoint(&rt::stop_for_fuel, /*has_frame=*/true);
  }

  void trap(rt::TrapKind kind) {
    if (backend::has_subject(kind)) {
      a_.mov(x86::rdx, word_at(instance, offsetof(rt::Instance, context)));
      a_.mov(word_at(x86::rdx, offsetof(Context, trap_subject)), scratch);
    }
    a_.mov(x86::edx, raw(kind));
    a_.jmp(trap_);
  }

  void raise_trap() {
    open_frame();
    record_exit();
    a_.mov(x86::rdi, context);
    a_.mov(x86::esi, x86::edx);
    call_host(&rt::raise_trap);
    a_.jmp(abort_);
  }

  void return_pending_if_boxed() {
    const Label is_scratch = a_.newLabel();
    a_.mov(scratch, word_at(instance, offsetof(rt::Instance, context)));
    a_.mov(x86::rax, word_at(scratch, offsetof(Context, pending)));
    a_.cmp(word_at(x86::rax, offsetof(rt::Exception, next)), 0);
    a_.jne(is_scratch);
    a_.ret();
    a_.bind(is_scratch);
  }

  // The result comes back in rax, and the kind of trap in edx.
  void call_operation(ir::Operation id) {
    open_frame();
    if (backend::walks_frames(id)) {
      record_exit();
    }
    a_.mov(x86::r9, gp(integer_arguments.back()));
    call_host(backend::function_of(id));
    close_frame();
    a_.test(x86::edx, x86::edx);
    a_.jnz(trap_);
    a_.ret();
  }
};

}  // namespace
}  // namespace backstop::jit::x64

namespace backstop::jit::backend {

AssembledStubs assemble_stubs() {
  return x64::StubWriter{}.write();
}

}  // namespace backstop::jit::backend
