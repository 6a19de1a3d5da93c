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

#define BACKSTOP_INLINE [[gnu::always_inline]] inline

namespace backstop::interp {

struct Registers {
  const Word* pc;
  rt::Slot* frame;
  rt::Slot integer;
  uint8_t* memory;  // The base of the instance's memory 0.
  Machine* machine;
  float f32;
  double f64;
};

// What follows a step: the next one, or a handler from elsewhere.
struct Flow {
  bool is_diverted = false;
  Handler handler = nullptr;
};

inline constexpr Flow proceed{};

// Goes to the instruction at `pc`.
BACKSTOP_INLINE Flow dispatch(const Registers& registers) {
  return {true, field_at<Handler>(registers.pc)};
}

template <void (Machine::*action)() noexcept>
[[gnu::noinline]] void leave_handlers(const Word* pc, rt::Slot* frame, rt::Slot integer,
                                      uint8_t* /*memory*/, Machine* machine, float /*f32*/,
                                      double /*f64*/) noexcept {
  machine->at.pc = pc;
  machine->at.frame = frame;
  machine->integer = integer;
  (machine->*action)();
}

template <void (Machine::*action)() noexcept>
inline constexpr Flow leave{true, leave_handlers<action>};

BACKSTOP_INLINE Flow trap(Registers& registers, rt::TrapKind kind) {
  registers.integer = rt::raw(kind);
  return leave<&Machine::trap>;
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
BACKSTOP_INLINE auto& accumulator_for(Registers& registers) {
  if constexpr (std::is_same_v<T, float>) {
    return registers.f32;
  } else if constexpr (std::is_same_v<T, double>) {
    return registers.f64;
  } else {
    return registers.integer;
  }
}

template <Source source, typename T = rt::Slot>
BACKSTOP_INLINE T read_operand(Registers& registers) {
  if constexpr (source == Source::immediate) {
    return read_field<T>(registers);
  } else if constexpr (source == Source::accumulator) {
    return static_cast<T>(accumulator_for<T>(registers));
  } else {
    return load_from<T>(read_slot_address(registers));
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
  return dispatch(registers);
}

template <Sink sink, typename T>
BACKSTOP_INLINE Flow deliver(Registers& registers, T value) {
  if constexpr (sink == Sink::branch_if_true || sink == Sink::branch_if_false) {
    if ((value != 0) == (sink == Sink::branch_if_true)) {
      return take_branch(registers);
    }
    ++registers.pc;
  } else {
    if constexpr (sizeof(T) <= sizeof(rt::Slot)) {
      accumulator_for<T>(registers) = value;
    }
    if constexpr (sink == Sink::slot) {
      write_slot(read_slot_address(registers), value);
    }
  }
  return proceed;
}

// Selects the overload of `run_step` that runs an operation.
template <Operation>
struct Named {};

}  // namespace backstop::interp
