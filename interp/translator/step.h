// A function between translation and assembly: its steps in order, with labels for branch targets.

#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

#include "interp/shape.h"
#include "runtime/unwind/regions.h"

namespace backstop::interp {

enum class Label : uint32_t {};

struct Step {
  static constexpr size_t max_words = 6;

  Shape shape;
  uint8_t size = 0;
  // The fields, without the destination.
  std::array<Word, max_words> words{};
  // A slot, or a Label. For a jump_table, where its labels begin in StepList::table_labels.
  uint32_t destination = 0;
  rt::CodeOffset offset{};
  rt::RegionIndex region = rt::no_region;

  template <typename Field>
  Step& add(const Field& field) {
    static_assert(sizeof(Field) % sizeof(Word) == 0);
    std::memcpy(&words[size], &field, sizeof(Field));
    size += word_count<Field>;
    return *this;
  }
};

inline Step step_for(Operation operation, Sink sink = Sink::none, Place place = Place::linear) {
  return {.shape = {operation, {}, sink, place}};
}

struct StepList {
  std::vector<Step> steps;
  std::vector<Label> table_labels;
  uint32_t label_count = 0;
};

}  // namespace backstop::interp
