// The steps that move and choose values, inspect references, or call the runtime.

#pragma once

#include "interp/general_forms.h"
#include "interp/handlers/registers.h"
#include "interp/runtime_calls.h"

namespace backstop::interp {

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::copy>) {
  return deliver<shape.sink>(registers, read_operand<shape.sources[0]>(registers));
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::copy_vector>) {
  return deliver<shape.sink>(registers, read_operand<shape.sources[0], rt::Vector>(registers));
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

template <Shape shape, typename T, typename Bits>
BACKSTOP_INLINE Flow run_select(Registers& registers) {
  const auto if_true = std::bit_cast<Bits>(read_operand<shape.sources[0], T>(registers));
  const auto if_false = std::bit_cast<Bits>(read_operand<shape.sources[1], T>(registers));
  const auto condition = read_operand<shape.sources[2], uint32_t>(registers);
  // A mask and no branch: the program chose `select` because the condition is hard to predict.
  const Bits mask = -static_cast<Bits>(condition != 0);
  return deliver<shape.sink>(registers, std::bit_cast<T>(if_false ^ ((if_true ^ if_false) & mask)));
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::select>) {
  return run_select<shape, rt::Slot, rt::Slot>(registers);
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::select_f32>) {
  return run_select<shape, float, uint32_t>(registers);
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::select_f64>) {
  return run_select<shape, double, uint64_t>(registers);
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::select_vector>) {
  const rt::Slot* const if_true = read_slot_address(registers);
  const rt::Slot* const if_false = read_slot_address(registers);
  const auto condition = read_operand<shape.sources[2], uint32_t>(registers);
  return deliver<shape.sink>(registers, load_from<rt::Vector>(condition != 0 ? if_true : if_false));
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::shuffle_words>) {
  const auto a = read_operand<shape.sources[0], rt::Vector>(registers);
  const auto b = read_operand<shape.sources[1], rt::Vector>(registers);
  const auto selectors = read_field<rt::Vector>(registers);
  return deliver<shape.sink>(registers, rt::arithmetic::shuffle<uint32_t>(a, b, selectors));
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::in_range>) {
  const auto value = read_operand<shape.sources[0], uint32_t>(registers);
  const Range range{read_field(registers), read_field(registers)};
  return deliver<shape.sink>(registers, uint32_t{range.contains(value)});
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::in_order>) {
  const auto a = read_operand<shape.sources[0], uint32_t>(registers);
  const auto b = read_operand<shape.sources[1], uint32_t>(registers);
  const Order order{read_field(registers), read_field(registers)};
  return deliver<shape.sink>(registers, uint32_t{order.holds(a, b)});
}

template <Shape shape>
BACKSTOP_INLINE Flow run_step(Registers& registers, Named<Operation::bit_field>) {
  const auto value = read_operand<shape.sources[0], uint32_t>(registers);
  const BitField field{read_field(registers), read_field(registers)};
  return deliver<shape.sink>(registers, field.of(value));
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
  rt::Slot* const operands = read_slot_address(registers);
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
