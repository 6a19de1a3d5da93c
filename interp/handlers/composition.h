// Makes handlers out of steps, and a part of the catalogue out of a list of shapes.

#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <utility>

#include "interp/handlers/catalogue.h"
#include "interp/handlers/control_steps.h"
#include "interp/handlers/counting_steps.h"
#include "interp/handlers/numeric_steps.h"
#include "interp/handlers/value_steps.h"
#include "interp/shape_name.h"

namespace backstop::interp {

BACKSTOP_INLINE void dispatch(Registers& registers) {
  // Hides how `pc` was computed. The compiler would keep the old value too, in another register.
  asm volatile("" : "+r"(registers.pc));
  const FloatRegisters& latest = registers.latest;
  const FloatRegisters& previous = registers.previous;
  field_at<Handler>(registers.pc)(registers.pc, registers.frame, registers.integer,
                                  registers.memory, registers.memory_size, registers.machine,
                                  latest.f32, latest.f64, latest.v128, previous.f32, previous.f64,
                                  previous.v128);
}

BACKSTOP_INLINE void save(const Registers& registers) {
  registers.machine->at.pc = registers.pc;
  registers.machine->at.frame = registers.frame;
  registers.machine->integer = registers.integer;
}

// Runs a step. Unless the next one follows, it makes the handler's last call, and gives false.
template <Shape shape>
BACKSTOP_INLINE bool proceeds_past(Registers& registers) {
  const Flow flow = run_step<shape>(registers, Named<shape.operation>{});
  if constexpr (aftermath_of(shape.operation) == Aftermath::clobbered) {
    registers.latest = {};
    registers.previous = {};
  }
  switch (flow) {
    case Flow::proceed:
      return true;
    case Flow::dispatch:
      dispatch(registers);
      break;
    case Flow::leave:
      save(registers);
      break;
    case Flow::trap:
      leave_with_trap(registers.pc, registers.frame, registers.integer, registers.memory,
                      registers.memory_size, registers.machine);
      break;
    case Flow::out_of_bounds:
      leave_out_of_bounds(registers.pc, registers.frame, registers.integer, registers.memory,
                          registers.memory_size, registers.machine);
      break;
  }
  return false;
}

template <Shape... shapes>
[[gnu::flatten]] void handler(const Word* pc, rt::Slot* frame, rt::Slot integer, uint8_t* memory,
                              uint64_t memory_size, Machine* machine, float f32, double f64,
                              VectorRegister v128, float previous_f32, double previous_f64,
                              VectorRegister previous_v128) noexcept {
  Registers registers{pc + word_count<Handler>,
                      frame,
                      integer,
                      memory,
                      memory_size,
                      machine,
                      {f32, f64, v128},
                      {previous_f32, previous_f64, previous_v128}};
  if ((proceeds_past<shapes>(registers) && ...)) {
    dispatch(registers);
  }
}

// The Machine and a callee resume at an instruction, and not in the middle of one.
constexpr bool can_be_followed(Shape shape) {
  constexpr std::array resumed{Operation::poll, Operation::burn_fuel, Operation::count_call,
                               Operation::count_loop};
  return control_of(shape) < Control::calls && std::ranges::count(resumed, shape.operation) == 0;
}

template <Shape... shapes>
constexpr CatalogueEntry make_entry() {
  constexpr std::array steps{shapes...};
  static_assert(std::all_of(steps.begin(), steps.end() - 1, can_be_followed));
  return {{key_of(shapes)...}, handler<shapes...>};
}

// A list that a constant expression can fill.
class ShapeList {
 public:
  constexpr void add(const Shape& shape) { shapes_.at(size_++) = shape; }
  constexpr const Shape& operator[](size_t index) const { return shapes_[index]; }
  constexpr size_t size() const { return size_; }

  // Adds the operation with each of `choices` of sources and each of `sinks`.
  constexpr void add_each(Operation operation, std::initializer_list<Sources> choices,
                          std::initializer_list<Sink> sinks, Place place = Place::linear) {
    for (const Sources& sources : choices) {
      for (const Sink sink : sinks) {
        add({operation, sources, sink, place});
      }
    }
  }

 private:
  std::array<Shape, 2048> shapes_{};
  size_t size_ = 0;
};

// The entries for a ShapeList.
template <const auto& shapes>
std::span<const CatalogueEntry> entries_for() {
  static constexpr auto entries = []<size_t... indices>(std::index_sequence<indices...>) {
    return std::array<CatalogueEntry, sizeof...(indices)>{make_entry<shapes[indices]>()...};
  }
  (std::make_index_sequence<shapes.size()>{});
  return entries;
}

// The entry for a sequence in one of the fused_*.def files.
template <ShapeName... names>
inline constexpr CatalogueEntry fuse = make_entry<shape_named<names>...>();

// Short names for the tables of shapes.
namespace from {
inline constexpr Source slot = Source::slot;
inline constexpr Source accumulator = Source::accumulator;
inline constexpr Source immediate = Source::immediate;
inline constexpr Source previous = Source::previous;
}  // namespace from

}  // namespace backstop::interp
