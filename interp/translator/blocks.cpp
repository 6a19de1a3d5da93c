// Opening and closing the function, its blocks, loops and handlers.

#include <algorithm>
#include <cstddef>
#include <utility>

#include "interp/translator/translator.h"

namespace backstop::interp {

using rt::Opcode;

namespace {

// One call or iteration is charged for its bytes outside inner loops, but no more than this: long
// bodies are mostly cases of a switch, of which one runs.
constexpr uint32_t max_cost = 256;

// What count_call and count_loop begin with.
struct CountingFields {
  Word runs = 0;
  Word cost = 0;
};

}  // namespace

void Translator::begin_function() {
  emitter_.begin({function_.offset}, rt::no_region);
  count_from(step_for(Operation::count_call).add(CountingFields{}), function_.offset);
  burn_fuel();
  const uint32_t local_slots = emitter_.next_home() - layout_.first_local_slot;
  if (local_slots > slots_per_clearing) {
    const uint32_t first = layout_.first_local_slot + slots_per_clearing;
    const uint32_t batches = (local_slots - 1) / slots_per_clearing;
    emitter_.emit(step_for(Operation::clear_range).add(first).add(batches));
  }
  open({{}, function_.type->results});
}

Block& Translator::open(const rt::BlockType& type) {
  emitter_.settle_all();
  const auto height = static_cast<uint32_t>(emitter_.height() - type.params.size());
  const auto arity = static_cast<uint32_t>(type.results.size());
  blocks_.push_back({emitter_.new_label(), height, emitter_.home(height), arity});
  return blocks_.back();
}

void Translator::open_loop(const Instruction& instruction) {
  Block& loop = open(instruction.block);
  loop.is_loop = true;
  loop.arity = static_cast<uint32_t>(instruction.block.params.size());
  emitter_.bind(loop.label);
  if (code_.options().polls_loops_of(module_)) {
    emitter_.emit(step_for(Operation::poll));
  }
  const uint32_t state_slots = emitter_.next_home() - layout_.first_local_slot;
  count_from(step_for(Operation::count_loop)
                 .add(CountingFields{})
                 .add(instruction.offset)
                 .add(state_slots),
             instruction.offset);
  burn_fuel();
}

// After the step that may change tier, since the other tier begins by burning its own.
void Translator::burn_fuel() {
  if (code_.options().burns_fuel) {
    emitter_.emit(step_for(Operation::burn_fuel));
  }
}

void Translator::open_if(const Instruction& instruction) {
  const Step condition = emitter_.take_condition();
  const Label else_label = emitter_.new_label();
  open(instruction.block).else_label = else_label;
  emitter_.branch(condition, false, else_label);
  count_runs();
}

void Translator::open_try_table(const Instruction& instruction) {
  rt::ClauseId clause = instruction.clause;
  for (const rt::LabelDepth depth : instruction.labels) {
    Block& target = block_at(depth);
    set_landing(clause, aim_at(target), target.first_slot);
    ++clause.position;
  }
  open(instruction.block);
}

void Translator::leave_arm(const Instruction& instruction) {
  if (instruction.falls_through) {
    branch(blocks_.back());
  }
  emitter_.drop_to(blocks_.back().height);
}

void Translator::begin_else(const Instruction& instruction) {
  leave_arm(instruction);
  if (const auto label = std::exchange(blocks_.back().else_label, std::nullopt)) {
    emitter_.bind(*label);
  }
  emitter_.push_homes(instruction.block.params);
}

void Translator::begin_catch(const Instruction& instruction) {
  leave_arm(instruction);
  const Label label = emitter_.new_label();
  emitter_.bind(label);
  set_landing(instruction.clause, label, blocks_.back().first_slot);
  if (instruction.opcode == Opcode::catch_) {
    emitter_.push_homes(module_.tags[instruction.first<rt::TagIndex>()].type->params);
  }
}

void Translator::close(const Instruction& instruction) {
  const Block block = blocks_.back();
  blocks_.pop_back();
  if (block.is_loop) {
    count_until(instruction.offset);
  }
  const bool is_join = !block.is_loop && (block.is_targeted || block.else_label);
  if (instruction.falls_through) {
    if (!is_join) {
      return;
    }
    emitter_.settle_all();
  }
  emitter_.drop_to(block.height);
  if (block.else_label) {
    emitter_.bind(*block.else_label);
  }
  emitter_.bind(block.is_loop ? emitter_.new_label() : block.label);
  emitter_.push_homes(instruction.block.results);
}

void Translator::close_function(const Instruction& instruction) {
  count_until(instruction.offset);
  leave_arm(instruction);
  // Even if nothing returns from here, a tail call's results need the room.
  emitter_.push_homes(function_.type->results);
  // Only a catch clause comes this way: a branch returns on the spot.
  if (blocks_.front().is_targeted) {
    emitter_.bind(blocks_.front().label);
    return_results();
  }
}

// count_until fills in the step's cost.
void Translator::count_from(Step step, rt::CodeOffset start) {
  if (!is_last_tier()) {
    counted_.push_back({emitter_.step_count(), start});
    emitter_.emit(step);
  }
}

void Translator::count_until(rt::CodeOffset end) {
  if (is_last_tier()) {
    return;
  }
  const CountedBody body = counted_.back();
  counted_.pop_back();
  const uint32_t bytes = rt::raw(end) - rt::raw(body.start);
  constexpr size_t cost_field = offsetof(CountingFields, cost) / sizeof(Word);
  emitter_.step_at(body.step).fields[cost_field] =
      std::clamp(bytes - body.inner_bytes, 1U, max_cost);
  if (!counted_.empty()) {
    counted_.back().inner_bytes += bytes;
  }
}

void Translator::count_runs() {
  if (!is_last_tier()) {
    emitter_.emit(step_for(Operation::count_runs).add(Word{0}));
  }
}

}  // namespace backstop::interp
