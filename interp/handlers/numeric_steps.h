// The steps of numeric and vector instructions, loads and stores, all made from rt::Semantics.
// A file that makes vector handlers includes runtime/numeric/vector.h itself.

#pragma once

#include "interp/handlers/registers.h"
#include "runtime/numeric/numeric.h"
#include "runtime/store/card_table.h"

namespace backstop::interp {

constexpr rt::TrapKind trap_for(rt::NumericFault fault) {
  switch (fault) {
    case rt::NumericFault::divide_by_zero:
      return rt::TrapKind::integer_divide_by_zero;
    case rt::NumericFault::overflow:
      return rt::TrapKind::integer_overflow;
    default:
      return rt::TrapKind::invalid_conversion_to_integer;
  }
}

// Reads the operands that follow those in `operands`, and then computes.
template <Shape shape, typename... Operands>
BACKSTOP_INLINE Flow run_numeric(Registers& registers, Operands... operands) {
  constexpr rt::Opcode opcode = opcode_of(shape.operation);
  constexpr size_t next = sizeof...(operands);
  if constexpr (next < rt::info(opcode).param_count) {
    const auto operand = read_operand<shape.sources[next], rt::OperandOf<opcode, next>>(registers);
    return run_numeric<shape>(registers, operands..., operand);
  } else if constexpr (rt::info(opcode).immediates == rt::Immediates::lane) {
    const Word lane = read_field(registers);
    return deliver<shape.sink>(registers, rt::compute<opcode>(operands..., lane));
  } else if constexpr (rt::info(opcode).immediates == rt::Immediates::shuffle) {
    const auto selectors = read_field<rt::ResultOf<opcode>>(registers);
    return deliver<shape.sink>(registers, rt::compute<opcode>(operands..., selectors));
  } else if constexpr (opcode == rt::Opcode::v128_const) {
    return deliver<shape.sink>(registers, read_field<rt::ResultOf<opcode>>(registers));
  } else {
    const rt::NumericFault fault = rt::find_fault<opcode>(operands...);
    if (rarely(fault != rt::NumericFault::none)) {
      return trap(registers, trap_for(fault));
    }
    return deliver<shape.sink>(registers, rt::compute<opcode>(operands...));
  }
}

struct PlaceOperands {
  uint64_t first = 0;
  uint32_t second = 0;
};

template <Shape shape>
BACKSTOP_INLINE PlaceOperands read_place_operands(Registers& registers) {
  PlaceOperands operands;
  if constexpr (shape.place == Place::linear) {
    operands.first = read_operand<shape.sources[0], uint32_t>(registers);
  } else if constexpr (operand_count(shape.place) > 0) {
    operands.first = read_operand<shape.sources[0]>(registers);
  }
  if constexpr (operand_count(shape.place) > 1) {
    operands.second = read_operand<shape.sources[1], uint32_t>(registers);
  }
  return operands;
}

struct Location {
  uint8_t* address = nullptr;
  rt::TrapKind trap = rt::TrapKind::none;
};

BACKSTOP_INLINE Location refuse(rt::TrapKind kind) {
  return {nullptr, kind};
}

BACKSTOP_INLINE Location locate_linear(Registers& registers, uint64_t address, size_t size) {
  const uint64_t end = address + read_field(registers);
  if (rarely(end > registers.memory_size)) {
    registers.integer = end - size;
    return refuse(rt::TrapKind::memory_out_of_bounds);
  }
  return {registers.memory + end - size};
}

BACKSTOP_INLINE Location locate_far(Registers& registers, uint64_t address, size_t size) {
  const auto& memory = *read_instance_word<const rt::MemoryInstance*>(registers);
  const uint64_t start = address + read_field<uint64_t>(registers);
  const uint64_t end = memory.size.load(std::memory_order_relaxed);
  if (rarely(start < address || start > end || end - start < size)) {
    registers.integer = start;
    return refuse(rt::TrapKind::memory_out_of_bounds);
  }
  return {memory.base + start};
}

BACKSTOP_INLINE Location locate_in_table(Registers& registers, uint64_t index) {
  const auto& table = *read_instance_word<const rt::TableInstance*>(registers);
  if (rarely(index >= table.size)) {
    return refuse(rt::TrapKind::table_out_of_bounds);
  }
  return {reinterpret_cast<uint8_t*>(table.elements + index)};
}

BACKSTOP_INLINE Location locate_field(Registers& registers, rt::Reference object) {
  const Word offset = read_field(registers);
  if (rarely(object == rt::null_reference)) {
    return refuse(rt::TrapKind::null_struct_reference);
  }
  return {rt::pointer_from<uint8_t>(object) + offset};
}

BACKSTOP_INLINE Location locate_element(Registers& registers, rt::Reference array, uint32_t index,
                                        size_t size) {
  const Word offset = read_field(registers);
  if (rarely(array == rt::null_reference)) {
    return refuse(rt::TrapKind::null_array_reference);
  }
  if (rarely(index >= rt::pointer_from<const rt::Array>(array)->length)) {
    return refuse(rt::TrapKind::array_out_of_bounds);
  }
  return {rt::pointer_from<uint8_t>(array) + offset + index * size};
}

template <Place place>
BACKSTOP_INLINE Location locate(Registers& registers, PlaceOperands operands, size_t size) {
  if constexpr (place == Place::linear) {
    return locate_linear(registers, operands.first, size);
  } else if constexpr (place == Place::far) {
    return locate_far(registers, operands.first, size);
  } else if constexpr (place == Place::instance) {
    return {&registers.machine->instance->at<uint8_t>(read_field(registers))};
  } else if constexpr (place == Place::imported) {
    return {read_instance_word<uint8_t*>(registers)};
  } else if constexpr (place == Place::table) {
    return locate_in_table(registers, operands.first);
  } else if constexpr (place == Place::field) {
    return locate_field(registers, rt::Reference{operands.first});
  } else {
    return locate_element(registers, rt::Reference{operands.first}, operands.second, size);
  }
}

// `value` is the operand of a store, or the vector in which a load replaces a lane.
template <Shape shape, typename... Value>
BACKSTOP_INLINE Flow access(Registers& registers, PlaceOperands operands, Value... value) {
  constexpr rt::Opcode opcode = opcode_of(shape.operation);
  constexpr auto convert = rt::Semantics<opcode>::function;
  constexpr bool has_lane = rt::info(opcode).lane_count != 0;
  const Location location = locate<shape.place>(registers, operands, rt::info(opcode).access_size);
  if (rarely(location.trap != rt::TrapKind::none)) {
    constexpr bool is_in_memory = shape.place == Place::linear || shape.place == Place::far;
    return is_in_memory ? Flow::out_of_bounds : trap(registers, location.trap);
  }

  if constexpr (rt::info(opcode).effects == rt::Effects::writes_memory) {
    if constexpr (has_lane) {
      store_to(location.address, convert(value..., read_field(registers)));
    } else {
      store_to(location.address, convert(value...));
    }
    // The shape does not tell a reference from other 64-bit values.
    if constexpr (opcode == rt::Opcode::i64_store &&
                  (shape.place == Place::field || shape.place == Place::element)) {
      rt::note_write(registers.machine->context, location.address);
    }
    return proceed;
  } else {
    const auto stored = load_from<rt::ArgumentOf<convert, sizeof...(value)>>(location.address);
    if constexpr (has_lane) {
      const Word lane = read_field(registers);
      return deliver<shape.sink>(registers, rt::compute<opcode>(value..., stored, lane));
    } else {
      return deliver<shape.sink>(registers, rt::compute<opcode>(stored));
    }
  }
}

template <Shape shape, Operation operation>
requires(is_opcode(operation)) BACKSTOP_INLINE Flow
    run_step(Registers& registers, Named<operation>) {
  constexpr rt::Opcode opcode = opcode_of(operation);
  if constexpr (rt::info(opcode).access_size == 0) {
    return run_numeric<shape>(registers);
  } else if constexpr (rt::info(opcode).param_count == 1) {
    return access<shape>(registers, read_place_operands<shape>(registers));
  } else {
    const PlaceOperands operands = read_place_operands<shape>(registers);
    constexpr Source source = shape.sources[operand_count(shape.place)];
    return access<shape>(registers, operands,
                         read_operand<source, rt::OperandOf<opcode, 1>>(registers));
  }
}

}  // namespace backstop::interp
