// A function between translation and assembly: its steps in order, and labels for branch targets.
// Control never runs past the last step.

#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "interp/function_code.h"
#include "interp/shape.h"
#include "runtime/module/regions.h"

namespace backstop::interp {

enum class Label : uint32_t {};

// Such an operand has no field.
constexpr bool is_register(Source source) {
  return source == Source::accumulator || source == Source::previous;
}

struct Step {
  static constexpr size_t max_field_words = 5;

  Shape shape;
  bool is_target = false;  // See mark_targets.
  uint8_t field_words = 0;
  std::array<rt::Representation, max_operands> operand_types{};
  // Set if the step has exactly one result, which then goes to the slot `destination`.
  std::optional<rt::Representation> result_type = std::nullopt;
  // For each operand, whether nothing reads its slot again.
  std::array<bool, max_operands> is_last_use{};
  // A slot, or a Label. For a jump_table, where its labels begin in StepList::table_labels.
  uint32_t destination = 0;
  // Each is a slot or an immediate. An operand in an accumulator still names its slot.
  std::array<uint64_t, max_operands> operands{};
  std::array<Word, max_field_words> fields{};  // The step's own.
  Origin origin{};
  rt::RegionIndex region = rt::no_region;

  template <typename Field>
  Step& add(const Field& field) {
    static_assert(sizeof(Field) % sizeof(Word) == 0);
    std::memcpy(&fields[field_words], &field, sizeof(Field));
    field_words += word_count<Field>;
    return *this;
  }

  template <typename Fields>
  Fields fields_as() const {
    Fields all{};
    std::memcpy(&all, fields.data(), sizeof(Fields));
    return all;
  }
  void set_fields(const auto& all) {
    field_words = 0;
    add(all);
  }

  size_t operand_count() const { return interp::operand_count(shape); }
  bool is(Operation operation) const { return shape.operation == operation; }
  bool is_move() const {
    return (is(Operation::copy) || is(Operation::copy_vector)) && is_last_use[0];
  }
  bool has_target() const { return shape.sink >= Sink::branch; }
  bool is_conditional() const { return shape.sink > Sink::branch; }
  bool can_proceed() const { return control_of(shape) < Control::jumps; }
  bool needs_site() const {
    const Control control = control_of(shape);
    return control != Control::proceeds && control != Control::jumps;
  }
  Label target() const { return Label{destination}; }
};

inline Step step_for(Operation operation, Sink sink = Sink::none, Place place = Place::linear) {
  return {.shape = {operation, {}, sink, place}};
}

inline Step aimed_at(Step branch, Label target) {
  branch.destination = rt::raw(target);
  return branch;
}

inline Step jump_to(Label target) {
  return aimed_at(step_for(Operation::jump, Sink::branch), target);
}

// The same branch, taken in the opposite case.
Step negated(Step condition);

// Exchanges the two operands if the operation has a mirror, and says whether it has.
bool try_to_mirror(Step& step);

struct StepList {
  std::vector<Step> steps;
  rt::IndexVector<Label, uint32_t> labels;  // The position of the step that each names.
  std::vector<Label> table_labels;
  std::vector<Label> landings;  // Where catch clauses lead.

  std::span<const Label> table_of(const Step& jump_table) const {
    return std::span(table_labels).subspan(jump_table.destination, jump_table.fields[0] + 1);
  }

  void for_each_target(const Step& step, auto visit) const {
    if (step.has_target()) {
      visit(step.target());
    } else if (step.is(Operation::jump_table)) {
      for (const Label label : table_of(step)) {
        visit(label);
      }
    }
  }
};

// Sets Step::is_target where a branch or a catch clause leads, and clears it elsewhere.
void mark_targets(StepList& list);

}  // namespace backstop::interp
