// Turns stack operations into steps, by tracking where each operand is.
//
// Every position on the operand stack has a home in the frame. A constant or a local's value
// that is pushed stays where it is, until something needs it at home or the local changes. A step's
// result goes to its home, or, if `local.set` follows, to the local instead.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "interp/translator/step.h"
#include "runtime/module/types.h"

namespace backstop::interp {

// The type that a step gives to a value of which it only moves the bits.
constexpr rt::Representation as_bits(rt::Representation type) {
  return type == rt::Representation::v128 ? type : rt::Representation::i64;
}

// Where a value is: in a slot, or else a constant.
struct Value {
  static constexpr uint32_t no_slot = UINT32_MAX;

  uint32_t slot = no_slot;
  uint64_t constant = 0;

  bool is_constant() const { return slot == no_slot; }
};

class Emitter {
 public:
  explicit Emitter(uint32_t first_operand_slot)
      : next_home_(first_operand_slot), frame_slots_(first_operand_slot) {}

  void reserve(size_t step_count) { list_.steps.reserve(step_count); }

  // Says which instruction the steps from here on belong to.
  void begin(Origin origin, rt::RegionIndex region) {
    origin_ = origin;
    region_ = region;
  }

  uint32_t height() const { return static_cast<uint32_t>(operands_.size()); }
  // The home of the operand at `position`, which may be the next to be pushed.
  uint32_t home(uint32_t position) const;
  uint32_t next_home() const { return next_home_; }
  uint32_t frame_slots() const { return frame_slots_; }

  // While the operand waits, nothing but `set_local` may write to the slot that `value` is in.
  void push(Value value, rt::Representation type);
  void push_constant(uint64_t bits) { push({.constant = bits}, rt::Representation::i64); }
  void push_slot(uint32_t slot, rt::Representation type) { push({.slot = slot}, type); }
  // Pushes values that are at home already.
  void push_homes(std::span<const rt::ValueType> types);
  // Pushes the top operand again, for the next step to consume.
  void duplicate();
  void drop_to(uint32_t new_height);
  void drop() { drop_to(height() - 1); }
  std::optional<uint64_t> top_constant() const;

  // Makes a local of the operand at `position`, which nothing may consume, and says where it is.
  Value pin(uint32_t position);
  // Drops the operands from `position` up, but for the top one, which takes their place.
  void keep_top_at(uint32_t position);

  // Brings home the operands at positions from `first` up to `end`.
  void settle(uint32_t first, uint32_t end);
  void settle_all() { settle(0, height()); }
  // Brings home the top `count` operands, pops them, and gives the slot of the first.
  uint32_t take_range(uint32_t count);
  // Pops an operand of each type into `step`. A constant is an immediate if a handler takes one.
  // The step may come back in a general form (generalise.h).
  void take(Step& step, std::span<const rt::Representation> types);
  void take(Step& step, rt::Representation type) { take(step, {&type, 1}); }

  void emit(const Step& step);
  // Emits a step whose sink is a slot, and pushes its result.
  void produce(const Step& step, rt::Representation type);
  // Pops the top operand and gives the step that produced it, if that is the last one and has this
  // operation. Until the step is emitted again, nothing may be done but settling.
  std::optional<Step> take_back(Operation operation);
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
  // The same two parts for a table of `count` targets, and then the default.
  Step take_table_index(uint32_t count);
  void jump_table(Step step, std::span<const Label> targets);
  void jump(Label target);

  Label new_label() { return list_.labels.append(0); }
  void bind(Label label);

  uint32_t step_count() const { return static_cast<uint32_t>(list_.steps.size()); }
  Step& step_at(uint32_t index) { return list_.steps[index]; }
  StepList take_steps() { return std::move(list_); }

 private:
  struct Operand : Value {
    uint32_t home = 0;
    bool is_vector = false;

    bool is_home() const { return slot == home; }
    rt::Representation bits() const {
      return is_vector ? rt::Representation::v128 : rt::Representation::i64;
    }
  };

  void append(Value value, rt::Representation type);
  void limit_deferred();
  static Step copy_of(const Operand& operand);
  void copy(const Operand& operand, uint32_t slot);
  void settle(Operand& operand);
  void fit_to_handler(Step& step, std::span<Operand> operands);
  void deliver(const Step& step, uint32_t slot);
  bool is_top_fresh() const;
  Step retract();

  StepList list_;
  std::vector<Operand> operands_;
  uint32_t settled_height_ = 0;  // The operands below are at home.
  uint32_t next_home_;
  uint32_t frame_slots_;
  Origin origin_;
  rt::RegionIndex region_ = rt::no_region;
  // Whether the last step has a single result and no label after it, and so can be taken back.
  bool can_retract_ = false;
};

}  // namespace backstop::interp
