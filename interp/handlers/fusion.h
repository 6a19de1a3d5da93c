// The steps that are worth fusing, and how lists of them multiply into handlers.
//
// A dispatch costs about as much as a step does. About fifty
// shapes make up five in six of the steps that code from LLVM runs. Rather than a list of patterns,
// which would suit the programs that it was drawn from, the catalogue has all their combinations:
// pair_handlers.cpp for integers and addresses, family_handlers.cpp for the rest.

#pragma once

#include <algorithm>
#include <array>

#include "interp/handlers/composition.h"

namespace backstop::interp::fusion {

using namespace from;
using enum rt::Opcode;

constexpr Shape step(rt::Opcode opcode, Sources sources, Place place = Place::linear) {
  return {operation_of(opcode), sources, rt::info(opcode).result ? Sink::slot : Sink::none, place};
}

constexpr Shape branch(rt::Opcode opcode, Sources sources, Sink sink = Sink::branch_if_true) {
  return {operation_of(opcode), sources, sink};
}

template <size_t... sizes>
constexpr auto join(const std::array<Shape, sizes>&... lists) {
  std::array<Shape, (sizes + ...)> all{};
  auto* next = all.begin();
  ((next = std::ranges::copy(lists, next).out), ...);
  return all;
}

// The same steps, where their results go to the accumulator alone.
template <size_t size>
constexpr auto feeding(std::array<Shape, size> shapes) {
  for (Shape& shape : shapes) {
    shape.sink = shape.sink == Sink::slot ? Sink::accumulator : shape.sink;
  }
  return shapes;
}

inline constexpr Shape read_global = step(i64_load, {}, Place::instance);
inline constexpr Shape write_global = step(i64_store, {accumulator}, Place::instance);
inline constexpr Shape copy_slot{Operation::copy, {slot}};
inline constexpr Shape copy_constant{Operation::copy, {immediate}};
inline constexpr Shape test_slot{Operation::in_range, {slot}, Sink::branch_if_true};
inline constexpr Shape test_accumulator{Operation::in_range, {accumulator}, Sink::branch_if_true};
inline constexpr Shape jump{Operation::jump, {}, Sink::branch};
inline constexpr Shape jump_table{Operation::jump_table, {accumulator}};
inline constexpr Shape direct_call{Operation::call, {}, Sink::slot};

inline constexpr std::array additions{
    step(i32_add, {slot, slot}),
    step(i32_add, {slot, immediate}),
    step(i32_add, {accumulator, slot}),
    step(i32_add, {accumulator, immediate}),
};

// A step seldom reads the accumulator unless the one before has just written it, and a result
// that goes nowhere else is nearly always for the next step.
constexpr bool is_likely(Shape first, Shape second) {
  const bool reads_accumulator = std::ranges::count(second.sources, accumulator) != 0;
  if (first.sink == Sink::accumulator) {
    return reads_accumulator;
  }
  return first.sink == Sink::slot || !reads_accumulator;
}

struct Sequence {
  std::array<Shape, max_fused_steps> shapes;
  size_t length = 0;
};

class SequenceList : public ConstantList<Sequence, 3072> {
 public:
  constexpr void add_pairs(std::span<const Shape> firsts, std::span<const Shape> seconds) {
    for (const Shape first : firsts) {
      for (const Shape second : seconds) {
        if (is_likely(first, second)) {
          add({{first, second}, 2});
        }
      }
    }
  }

  // Each of `firsts` before each of `seconds`, with and without a write to the slot between.
  template <size_t size>
  constexpr void add_combinations(const std::array<Shape, size>& firsts,
                                  std::span<const Shape> seconds) {
    add_pairs(firsts, seconds);
    for (const Shape first : firsts) {
      if (first.sink == Sink::slot) {
        add_pairs(std::array{first.with(Sink::accumulator)}, seconds);
      }
    }
  }

  constexpr void add_triples(std::span<const Shape> firsts, std::span<const Shape> seconds,
                             std::span<const Shape> thirds) {
    for (const Shape first : firsts) {
      for (const Shape second : seconds) {
        for (const Shape third : thirds) {
          if (is_likely(first, second) && is_likely(second, third)) {
            add({{first, second, third}, 3});
          }
        }
      }
    }
  }
};

template <size_t length, Shape first, Shape second, Shape third>
constexpr CatalogueEntry make_fused_entry() {
  if constexpr (length == 2) {
    return make_entry<first, second>();
  } else {
    return make_entry<first, second, third>();
  }
}

// The entries for a SequenceList.
template <const auto& list>
std::span<const CatalogueEntry> fused_entries_for() {
  static constexpr auto entries = []<size_t... indices>(std::index_sequence<indices...>) {
    return std::array<CatalogueEntry, sizeof...(indices)>{
        make_fused_entry<list[indices].length, list[indices].shapes[0], list[indices].shapes[1],
                         list[indices].shapes[2]>()...};
  }
  (std::make_index_sequence<list.size()>{});
  return entries;
}

}  // namespace backstop::interp::fusion
