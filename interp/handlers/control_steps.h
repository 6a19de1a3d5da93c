// The steps that branch, call, return, throw and trap. Each has only its common case here,
// and leaves the rest to the Machine.

#pragma once

#include <algorithm>

#include "interp/handlers/registers.h"
#include "interp/interpreter.h"

namespace backstop::interp {

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::trap>) {
  return trap(registers, read_field<rt::TrapKind>(registers));
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::trap_if_zero>) {
  const rt::Slot value = read_operand<shape.sources[0]>(registers);
  const auto kind = read_field<rt::TrapKind>(registers);
  return rarely(value == 0) ? trap(registers, kind) : proceed;
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::jump>) {
  return take_branch(registers);
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::jump_table>) {
  const auto value = read_operand<shape.sources[0], uint32_t>(registers);
  const Word count = read_field(registers);
  const Word index = value + read_field(registers);
  registers.pc += index < count ? index : count;
  return take_branch(registers);
}

BACKSTOP_INLINE Flow leave_with(Registers& registers, Request request, const void* object) {
  registers.integer = rt::raw(rt::reference_to(object));
  return leave(registers, request);
}

BACKSTOP_INLINE Flow trap_on_null_callee(Registers& registers) {
  ++registers.pc;  // See StepSite.
  return trap(registers, rt::TrapKind::null_function_reference);
}

// `callee` belongs to the current instance.
BACKSTOP_INLINE Flow call_within_instance(Registers& registers, rt::FunctionInstance& callee,
                                          const FunctionCode& code) {
  Machine& machine = *registers.machine;
  rt::Slot* const frame = read_slot_address(registers);
  ++registers.pc;  // The result's destination is for the callee to read.
  registers.integer = rt::raw(rt::reference_to(&callee));
  if (rarely(callee.invoke != invoke || !machine.can_enter(frame, code))) {
    return leave(registers, Request::call);
  }
  open_frame(frame, code, registers.pc, registers.frame, machine.at.function);
  machine.at.function = &callee;
  registers.frame = frame;
  registers.pc = code.entry;
  return Flow::dispatch;
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::call>) {
  auto* const callee = read_instance_word<rt::FunctionInstance*>(registers);
  return call_within_instance(registers, *callee, *read_field<const FunctionCode*>(registers));
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::find_callee>) {
  const rt::Slot index = read_operand<shape.sources[0]>(registers);
  const auto& table = *read_instance_word<const rt::TableInstance*>(registers);
  const auto& expected = *read_field<const rt::DefinedType*>(registers);
  if (rarely(index >= table.size)) {
    return trap(registers, rt::TrapKind::undefined_element);
  }
  const rt::Reference element = table.elements[index];
  if (rarely(element == rt::null_reference)) {
    return trap(registers, rt::TrapKind::uninitialized_element);
  }
  const rt::DefinedType& actual = rt::pointer_from<const rt::FunctionInstance>(element)->type();
  if (rarely(&actual != &expected) && !rt::is_subtype(actual, expected)) {
    registers.machine->context.trap_subject = rt::raw(element);
    return trap(registers, rt::TrapKind::indirect_call_type_mismatch);
  }
  return deliver<shape.sink>(registers, rt::raw(element));
}

template <Shape shape, typename Target>
BACKSTOP_INLINE Target* read_pointer(Registers& registers) {
  return rt::pointer_from<Target>(rt::Reference{read_operand<shape.sources[0]>(registers)});
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::call_reference>) {
  auto* const callee = read_pointer<shape, rt::FunctionInstance>(registers);
  if (rarely(callee == nullptr)) {
    return trap_on_null_callee(registers);
  }
  if (rarely(callee->instance != registers.machine->instance)) {
    registers.pc += word_count<CallFields>;
    return leave_with(registers, Request::call, callee);
  }
  return call_within_instance(registers, *callee, code_of(*callee));
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::tail_call>) {
  const auto* const callee = read_pointer<shape, const rt::FunctionInstance>(registers);
  if (rarely(callee == nullptr)) {
    return trap_on_null_callee(registers);
  }
  return leave_with(registers, Request::tail_call, callee);
}

// Moves to the caller, and gives the slot where it wants the results.
BACKSTOP_INLINE rt::Slot* pop_frame(Registers& registers, const Link& link) {
  registers.pc = link.pc;
  registers.frame = link.frame;
  registers.machine->at.function = link.function;
  return link.frame + CallFields::before(link.pc).first_result;
}

BACKSTOP_INLINE Flow resume_caller(Registers& registers, const Link& link) {
  if (rarely(link.function->instance != registers.machine->instance)) {
    return leave(registers, Request::change_instance);
  }
  return Flow::dispatch;
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::return_nothing>) {
  const Link link = link_at(read_slot_address(registers));
  pop_frame(registers, link);
  return resume_caller(registers, link);
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::return_value>) {
  registers.integer = read_operand<shape.sources[0]>(registers);
  const Link link = link_at(read_slot_address(registers));
  *pop_frame(registers, link) = registers.integer;
  return resume_caller(registers, link);
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::return_range>) {
  const Link link = link_at(read_slot_address(registers));
  const rt::Slot* const results = read_slot_address(registers);
  const Word count = read_field(registers);
  std::memmove(pop_frame(registers, link), results, count * sizeof(rt::Slot));
  return resume_caller(registers, link);
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::throw_new>) {
  return leave(registers, Request::throw_new);
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::throw_reference>) {
  const auto* const exception = read_pointer<shape, const rt::Exception>(registers);
  if (rarely(exception == nullptr)) {
    return trap(registers, rt::TrapKind::null_exception_reference);
  }
  return leave_with(registers, Request::throw_reference, exception);
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::poll>) {
  return rarely(registers.machine->context.must_stop()) ? leave(registers, Request::stop_at_limit)
                                                        : proceed;
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::burn_fuel>) {
  return rarely(--registers.machine->context.fuel < 0) ? leave(registers, Request::stop_for_fuel)
                                                       : proceed;
}

}  // namespace backstop::interp
