// The interpreter's registers, and how a step reads its operands and delivers its result.
//
// Everything here and in the *_steps.h files is inlined into handlers, where a Registers object
// dissolves into machine registers. No step may let the address of a local escape: that would keep
// the handler's last call from becoming a jump.

#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "interp/machine.h"
#include "interp/shape.h"
#include "runtime/numeric/lanes.h"

#define BACKSTOP_INLINE [[gnu::always_inline]] inline

namespace backstop::interp {

struct FloatRegisters {
  float f32 = 0;
  double f64 = 0;
  VectorRegister v128{};
};

struct Registers {
  const Word* pc;
  rt::Slot* frame;
  rt::Slot integer;
  uint8_t* memory;  // The base of the instance's memory 0.
  uint64_t memory_size;
  Machine* machine;
  FloatRegisters latest;
  FloatRegisters previous;
};

// What follows a step.
enum class Flow : uint32_t {
  proceed,        // The next step.
  dispatch,       // The instruction at `pc`.
  leave,          // A return to the Machine.
  trap,           // The same, with a TrapKind in the integer accumulator.
  out_of_bounds,  // A trap for the address that is in the integer accumulator.
};

inline constexpr Flow proceed = Flow::proceed;

BACKSTOP_INLINE Flow leave(Registers& registers, Request request) {
  registers.machine->request = request;
  return Flow::leave;
}

BACKSTOP_INLINE Flow trap(Registers& registers, rt::TrapKind kind) {
  registers.integer = rt::raw(kind);
  return Flow::trap;
}

BACKSTOP_INLINE bool rarely(bool condition) {
  return __builtin_expect(static_cast<long>(condition), 0) != 0;
}

template <typename Field = Word>
BACKSTOP_INLINE Field read_field(Registers& registers) {
  const auto field = field_at<Field>(registers.pc);
  registers.pc += word_count<Field>;
  return field;
}

BACKSTOP_INLINE rt::Slot* read_slot_address(Registers& registers) {
  return registers.frame + read_field(registers);
}

template <typename T>
BACKSTOP_INLINE T read_instance_word(Registers& registers) {
  return registers.machine->instance->at<T>(read_field(registers));
}

template <typename T>
BACKSTOP_INLINE T load_from(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof(T));
  return value;
}

template <typename T>
BACKSTOP_INLINE void store_to(void* address, T value) {
  std::memcpy(address, &value, sizeof(T));
}

template <typename T>
BACKSTOP_INLINE auto& register_for(FloatRegisters& registers) {
  if constexpr (std::is_same_v<T, float>) {
    return registers.f32;
  } else if constexpr (std::is_same_v<T, double>) {
    return registers.f64;
  } else {
    return registers.v128;
  }
}

template <Source source, typename T = rt::Slot>
BACKSTOP_INLINE T read_operand(Registers& registers) {
  if constexpr (source == Source::immediate) {
    return read_field<T>(registers);
  } else if constexpr (source == Source::slot) {
    return load_from<T>(read_slot_address(registers));
  } else if constexpr (std::is_integral_v<T>) {
    static_assert(source == Source::accumulator);
    return static_cast<T>(registers.integer);
  } else {
    FloatRegisters& floats = source == Source::previous ? registers.previous : registers.latest;
    return std::bit_cast<T>(register_for<T>(floats));
  }
}

template <typename T>
BACKSTOP_INLINE void write_slot(rt::Slot* slot, T value) {
  if constexpr (sizeof(T) == sizeof(uint32_t)) {
    *slot = std::bit_cast<uint32_t>(value);
  } else if constexpr (sizeof(T) == sizeof(rt::Slot)) {
    *slot = std::bit_cast<rt::Slot>(value);
  } else {
    store_to(slot, value);
  }
}

BACKSTOP_INLINE Flow take_branch(Registers& registers) {
  registers.pc += field_at<int32_t>(registers.pc);
  return Flow::dispatch;
}

template <Sink sink, typename T>
BACKSTOP_INLINE Flow deliver(Registers& registers, T value) {
  if constexpr (sink == Sink::branch_if_true || sink == Sink::branch_if_false) {
    if ((value != 0) == (sink == Sink::branch_if_true)) {
      return take_branch(registers);
    }
    ++registers.pc;
  } else if constexpr (std::is_integral_v<T>) {
    registers.integer = value;
    if constexpr (sink == Sink::slot) {
      *read_slot_address(registers) = value;
    }
  } else {
    auto& latest = register_for<T>(registers.latest);
    register_for<T>(registers.previous) = latest;
    latest = std::bit_cast<std::remove_reference_t<decltype(latest)>>(value);
    if constexpr (sink == Sink::slot) {
      write_slot(read_slot_address(registers), latest);
    }
  }
  return proceed;
}

// Selects the overload of `run_step` that runs an operation.
template <Operation>
struct Named {};

}  // namespace backstop::interp
