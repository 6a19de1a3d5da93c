// The steps that move and choose values, inspect references, or call the runtime.

#pragma once

#include <array>

#include "interp/handlers/registers.h"
#include "interp/runtime_calls.h"

namespace backstop::interp {

using SlotPair = std::array<rt::Slot, rt::max_slots_per_value>;

// A copy leaves the accumulators alone, so the translator can place one anywhere.
template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::copy>) {
  const rt::Slot value = read_operand<shape.sources[0]>(registers);
  *read_slot_address(registers) = value;
  return proceed;
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::copy_vector>) {
  const auto value = read_operand<Source::slot, SlotPair>(registers);
  store_to(read_slot_address(registers), value);
  return proceed;
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::copy_range>) {
  const rt::Slot* const from = read_slot_address(registers);
  rt::Slot* const to = read_slot_address(registers);
  std::memmove(to, from, read_field(registers) * sizeof(rt::Slot));
  return proceed;
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::clear_range>) {
  rt::Slot* batch = read_slot_address(registers);
  for (Word count = read_field(registers); count != 0; --count) {
    clear_batch(batch);
    batch += slots_per_clearing;
  }
  return proceed;
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::select>) {
  const rt::Slot if_true = read_operand<shape.sources[0]>(registers);
  const rt::Slot if_false = read_operand<shape.sources[1]>(registers);
  const auto condition = read_operand<shape.sources[2], uint32_t>(registers);
  // A mask and no branch: the program chose `select` because the condition is hard to predict.
  const rt::Slot mask = -static_cast<rt::Slot>(condition != 0);
  return deliver<shape.sink>(registers, if_false ^ ((if_true ^ if_false) & mask));
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::select_vector>) {
  const rt::Slot* const if_true = read_slot_address(registers);
  const rt::Slot* const if_false = read_slot_address(registers);
  const auto condition = read_operand<shape.sources[2], uint32_t>(registers);
  return deliver<shape.sink>(registers, load_from<SlotPair>(condition != 0 ? if_true : if_false));
}

template <Shape shape>
BACKSTOP_INLINE rt::Reference read_reference(Registers& registers) {
  return rt::Reference{read_operand<shape.sources[0]>(registers)};
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::make_i31>) {
  const auto value = read_operand<shape.sources[0], uint32_t>(registers);
  return deliver<shape.sink>(registers, rt::raw(rt::make_i31(value)));
}

template <Shape shape, Operation operation>
requires(operation == Operation::i31_signed ||
         operation == Operation::i31_unsigned) BACKSTOP_INLINE Flow
    run_step(Registers& registers, Named<operation>) {
  const rt::Reference reference = read_reference<shape>(registers);
  if (rarely(reference == rt::null_reference)) {
    return trap(registers, rt::TrapKind::null_i31_reference);
  }
  return deliver<shape.sink>(registers, operation == Operation::i31_signed
                                            ? static_cast<uint32_t>(rt::i31_signed(reference))
                                            : rt::i31_unsigned(reference));
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::array_length>) {
  const auto* const array = rt::pointer_from<const rt::Array>(read_reference<shape>(registers));
  if (rarely(array == nullptr)) {
    return trap(registers, rt::TrapKind::null_array_reference);
  }
  return deliver<shape.sink>(registers, array->length);
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::test_type>) {
  const rt::Reference reference = read_reference<shape>(registers);
  const auto type = read_field<rt::ValueType>(registers);
  return deliver<shape.sink>(registers, static_cast<uint32_t>(rt::has_type(reference, type)));
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::runtime_call>) {
  const auto call = read_field<RuntimeCall>(registers);
  const rt::Slot* const operands = read_slot_address(registers);
  const Word first_index = read_field(registers);
  const Word second_index = read_field(registers);
  Machine& machine = *registers.machine;
  machine.expose(registers.frame);
  const rt::OperationResult result = call(*machine.instance, operands, first_index, second_index);
  if (rarely(result.trap != rt::TrapKind::none)) {
    return trap(registers, result.trap);
  }
  registers.memory_size = machine.memory_size();
  if constexpr (shape.sink == Sink::none) {
    return proceed;
  } else {
    return deliver<shape.sink>(registers, result.value);
  }
}

}  // namespace backstop::interp
