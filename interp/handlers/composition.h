// Makes handlers out of steps, and a part of the catalogue out of a list of shapes.

#pragma once

#include <array>
#include <initializer_list>
#include <utility>

#include "interp/handlers/catalogue.h"
#include "interp/handlers/control_steps.h"
#include "interp/handlers/numeric_steps.h"
#include "interp/handlers/value_steps.h"

namespace backstop::interp {

BACKSTOP_INLINE void dispatch(Registers& registers) {
  // Hides how `pc` was computed. The compiler would keep the old value too, in another register.
  asm volatile("" : "+r"(registers.pc));
  field_at<Handler>(registers.pc)(registers.pc, registers.frame, registers.integer,
                                  registers.memory, registers.memory_size, registers.machine,
                                  registers.f32, registers.f64);
}

BACKSTOP_INLINE void save(const Registers& registers) {
  registers.machine->at.pc = registers.pc;
  registers.machine->at.frame = registers.frame;
  registers.machine->integer = registers.integer;
}

template <Shape first, Shape... rest>
BACKSTOP_INLINE void run_steps(Registers& registers) {
  const Flow flow = run_step<first>(registers, Named<first.operation>{});
  if (flow == Flow::leave) {
    return save(registers);
  }
  if (flow == Flow::dispatch) {
    return dispatch(registers);
  }
  if constexpr (sizeof...(rest) > 0) {
    run_steps<rest...>(registers);
  } else {
    dispatch(registers);
  }
}

template <Shape... shapes>
[[gnu::flatten]] void handler(const Word* pc, rt::Slot* frame, rt::Slot integer, uint8_t* memory,
                              uint64_t memory_size, Machine* machine, float f32,
                              double f64) noexcept {
  Registers registers{
      pc + word_count<Handler>, frame, integer, memory, memory_size, machine, f32, f64};
  run_steps<shapes...>(registers);
}

template <Shape... shapes>
constexpr CatalogueEntry make_entry() {
  static_assert(sizeof...(shapes) <= max_fused_steps);
  Key key = empty_key;
  ((key = append(key, key_of(shapes))), ...);
  return {key, handler<shapes...>};
}

// A list that a constant expression can fill.
template <typename Element, size_t capacity>
class ConstantList {
 public:
  constexpr void add(const Element& element) { elements_.at(size_++) = element; }
  constexpr const Element& operator[](size_t index) const { return elements_[index]; }
  constexpr size_t size() const { return size_; }
  constexpr const Element* begin() const { return elements_.data(); }
  constexpr const Element* end() const { return elements_.data() + size_; }

 private:
  std::array<Element, capacity> elements_{};
  size_t size_ = 0;
};

class ShapeList : public ConstantList<Shape, 2048> {
 public:
  // Adds the operation with each of `choices` of sources and each of `sinks`.
  constexpr void add_each(Operation operation, std::initializer_list<Sources> choices,
                          std::initializer_list<Sink> sinks, Place place = Place::linear) {
    for (const Sources& sources : choices) {
      for (const Sink sink : sinks) {
        add({operation, sources, sink, place});
      }
    }
  }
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

// Short names for the tables of shapes.
namespace from {
inline constexpr Source slot = Source::slot;
inline constexpr Source accumulator = Source::accumulator;
inline constexpr Source immediate = Source::immediate;
}  // namespace from

}  // namespace backstop::interp
