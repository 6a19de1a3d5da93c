// Turns stack operations into steps, by tracking where each operand is.
//
// Every position on the operand stack has a home in the frame. A constant or a local's value
// that is pushed stays where it is, until something needs it at home or the local changes. A step's
// result goes to its home and to an accumulator. If `local.set` follows, it goes to the local
// instead; if its consumer takes it from the accumulator, it goes nowhere else.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "interp/translator/step.h"
#include "runtime/module/instruction.h"

namespace backstop::interp {

// The type that a step gives to a value of which it only moves the bits.
constexpr rt::Representation as_bits(rt::Representation type) {
  return type == rt::Representation::v128 ? type : rt::Representation::i64;
}

class Emitter {
 public:
  explicit Emitter(uint32_t first_operand_slot)
      : next_home_(first_operand_slot), frame_slots_(first_operand_slot) {}

  // The steps from here on belong to `instruction`.
  void begin(const rt::Instruction& instruction);

  uint32_t height() const { return static_cast<uint32_t>(operands_.size()); }
  // The home of the operand at `position`, which may be the next to be pushed.
  uint32_t home(uint32_t position) const;
  uint32_t next_home() const { return next_home_; }
  uint32_t frame_slots() const { return frame_slots_; }

  void push_constant(uint64_t bits);
  // Pushes the value in `slot`, which only `set_local` may change.
  void push_slot(uint32_t slot, rt::Representation type);
  // Pushes values that are at home already.
  void push_homes(std::span<const rt::ValueType> types);
  // Pushes the top operand again, for the next step to consume.
  void duplicate();
  void drop_to(uint32_t new_height);
  void drop() { drop_to(height() - 1); }
  std::optional<uint64_t> top_constant() const;

  // Brings home the operands at positions from `first` up to `end`.
  void settle(uint32_t first, uint32_t end);
  void settle_all() { settle(0, height()); }
  // Brings home the top `count` operands, pops them, and gives the slot of the first.
  uint32_t take_range(uint32_t count);
  // Pops an operand of each type into `step`, from the best sources for which it has a handler.
  void take(Step& step, std::span<const rt::Representation> types);
  void take(Step& step, rt::Representation type) { take(step, {&type, 1}); }

  void emit(Step step);
  // Emits a step whose sink is a slot, and pushes its result.
  void produce(Step step, rt::Representation type);
  // For a call, after which the accumulators hold nothing but its result.
  void emit_call(Step step, std::span<const rt::ValueType> results);
  void set_local(uint32_t slot);

  // Whether the top `count` operands are at home, and that is at `first_slot`.
  bool is_in_place(uint32_t count, uint32_t first_slot) const;
  // Copies them there, and leaves the stack as it is. Two or more must be at home.
  void copy_top(uint32_t count, uint32_t first_slot);

  // Pops an i32, or with i64_eqz a reference, and gives a step that branches if it is not zero.
  // Until `branch` emits that step, nothing may be done but settling.
  Step take_condition(rt::Opcode zero_test = rt::Opcode::i32_eqz);
  void branch(Step condition, bool when, Label target);
  void jump(Label target);
  // `step` is a jump_table with its operand. The last target is the default.
  void jump_table(Step step, std::span<const Label> targets);

  Label new_label() { return Label{list_.label_count++}; }
  void bind(Label label);

  uint32_t step_count() const { return static_cast<uint32_t>(list_.steps.size()); }
  Step& step_at(uint32_t index) { return list_.steps[index]; }
  const StepList& steps() const { return list_; }

 private:
  static constexpr uint32_t nowhere = UINT32_MAX;

  struct Operand {
    uint32_t home;
    uint32_t slot;  // Where the value is now; `nowhere` for a constant.
    uint32_t width;
    uint64_t constant;

    bool is_home() const { return slot == home; }
  };

  struct Accumulator {
    uint32_t slot = nowhere;  // It has the same value as this slot.
    // The step that wrote both, as long as nothing has relied on the slot.
    uint32_t producer = nowhere;
  };
  using Accumulators = std::array<Accumulator, 3>;

  Accumulator& accumulator_for(rt::Representation type);
  void overwrite(uint32_t first_slot, uint32_t count);
  void keep_results_in_slots();

  void push(Operand operand);
  void limit_deferred();
  void copy(const Operand& operand, uint32_t slot);
  void settle(Operand& operand);
  void choose_sources(Shape& shape, std::span<Operand> operands,
                      std::span<const rt::Representation> types);
  void weaken_sources(Shape& shape, std::span<Operand> operands);
  void deliver(Step step, rt::Representation type, uint32_t slot);
  bool is_top_fresh() const;
  Step retract();

  StepList list_;
  std::vector<Operand> operands_;
  uint32_t settled_height_ = 0;  // The operands below are at home.
  uint32_t next_home_;
  uint32_t frame_slots_;
  rt::CodeOffset offset_{};
  rt::RegionIndex region_ = rt::no_region;

  Accumulators accumulators_{};
  // Set while the last step is one with a single result, and so can be taken back.
  std::optional<rt::Representation> last_result_;
  Accumulators before_last_step_{};
};

}  // namespace backstop::interp
