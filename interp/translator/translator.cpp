#include "interp/translator/translator.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "interp/translator/accumulators.h"
#include "interp/translator/assembler.h"
#include "interp/translator/data_translator.h"
#include "interp/translator/emitter.h"
#include "interp/translator/inlining.h"
#include "interp/translator/jumps.h"
#include "interp/translator/step_counts.h"
#include "runtime/module/function_decoder.h"

namespace backstop::interp {
namespace {

using rt::Instruction;
using rt::Opcode;
using rt::Representation;
using ValueTypes = std::span<const rt::ValueType>;

// One call or iteration is charged for its bytes outside inner loops, but no more than this: long
// bodies are mostly cases of a switch, of which one runs.
constexpr uint32_t max_cost = 256;

struct Local {
  Value value;  // In a slot of its own, unless it belongs to an inlined body that never sets it.
  Representation type;
};

using Locals = rt::IndexVector<rt::LocalIndex, Local>;

// The function's own body, or one that is inlined into it.
struct Body {
  Locals locals;
  size_t block = 0;  // Its position among the open blocks.
  size_t depth = 0;  // How many bodies lie around it.
  InlinedCall call = not_inlined;
  rt::RegionIndex call_region = rt::no_region;

  // In the function itself, which sees what an inlined body throws at the call.
  rt::RegionIndex region_of(const Instruction& instruction) const {
    return call == not_inlined ? instruction.region : call_region;
  }
};

// Every operand below an open block is at home, so all paths to a label agree on where things are.
struct Block {
  Label label;
  uint32_t height;      // Of the operand stack, without the block's parameters.
  uint32_t first_slot;  // Where a branch to it leaves its values.
  uint32_t arity;       // How many those are.
  bool is_loop = false;
  bool is_targeted = false;
  std::optional<Label> else_label = std::nullopt;
  std::optional<Label> table_stub = std::nullopt;  // Only while a br_table is translated.
};

// The function or a loop, for which a step charges the budget.
struct CountedBody {
  uint32_t step;
  rt::CodeOffset start;
  uint32_t inner_bytes = 0;
};

struct FrameLayout {
  uint32_t link_slot;
  uint32_t first_local_slot;  // After the parameters.
  uint32_t first_exception_slot;
};

FrameLayout lay_out(const rt::DefinedType& function, ValueTypes types, Locals& locals) {
  uint32_t slot = 0;
  for (const rt::ValueType type : types) {
    const Value value{slot < function.param_slots ? slot : slot + link_slots};
    locals.append({value, type.representation()});
    slot += rt::slot_count(type.representation());
  }
  return {function.param_slots, function.param_slots + link_slots, slot + link_slots};
}

Translation begin_translation(const rt::Module& module, rt::FunctionIndex function) {
  Translation translation;
  translation.handlers = rt::HandlerTable(module, function);
  uint32_t landing_count = 0;
  for (const rt::Region& region : translation.handlers.regions()) {
    translation.first_landing.append(landing_count);
    landing_count += region.clauses.size();
  }
  translation.landings.resize(landing_count);
  return translation;
}

// Handles control flow, calls and locals, and hands the rest to a DataTranslator.
class Translator {
 public:
  Translator(ModuleCode& code, rt::FunctionIndex function, ValueTypes locals)
      : code_(code),
        module_(code.module()),
        function_(module_.functions[function]),
        layout_(lay_out(*function_.type, locals, body_.locals)),
        translation_(begin_translation(module_, function)),
        emitter_(layout_.first_exception_slot + translation_.handlers.exception_slot_count()),
        data_(module_, emitter_),
        inlining_(module_, function_),
        landing_labels_(translation_.landings.size()) {
    begin_function();
  }

  void visit(const Instruction& instruction);
  Translation finish() &&;

 private:
  // Under a tiering policy hot code is compiled soon, and more work here would not pay.
  bool is_last_tier() const { return code_.policy() == nullptr; }

  void begin_function();
  Block& open(const rt::BlockType& type);
  void open_loop(const Instruction& instruction);
  void open_if(const Instruction& instruction);
  void open_try_table(const Instruction& instruction);
  void leave_arm(const Instruction& instruction);
  void begin_else(const Instruction& instruction);
  void begin_catch(const Instruction& instruction);
  void close(const Instruction& instruction);
  void close_function(const Instruction& instruction);
  void count_from(Step step, rt::CodeOffset start);
  void count_until(rt::CodeOffset end);

  Block& block_at(rt::LabelDepth depth) { return blocks_[blocks_.size() - 1 - rt::raw(depth)]; }
  Block& target_of(const Instruction& branch) { return block_at(branch.first<rt::LabelDepth>()); }
  bool is_function(const Block& block) const { return &block == &blocks_.front(); }
  static Label aim_at(Block& target);
  void set_landing(rt::ClauseId clause, Label label, uint32_t first_slot);
  void prepare_values(const Block& target);
  bool is_plain_jump(const Block& target) const;
  void branch(Block& target);
  void branch_if(Block& target, const Step& condition, bool when);
  void branch_on_null(const Instruction& instruction);
  void branch_on_reference(const Instruction& instruction);
  void branch_table(const Instruction& instruction);
  void return_results();

  void call_direct(const Instruction& instruction, bool is_tail);
  void inline_call(const Instruction& call, const InlinedLocals& locals);
  Locals place_inlined_locals(const InlinedLocals& locals, uint32_t param_count);
  void close_inlined_body(const Instruction& instruction);
  void call_indirect(const Instruction& instruction, bool is_tail);
  void call_reference(const rt::DefinedType& type, bool is_tail);
  void settle_arguments(const rt::DefinedType& type);
  const rt::DefinedType& type_named_by(const Instruction& instruction) const {
    return *module_.types[instruction.first<rt::TypeIndex>()];
  }
  void throw_new(rt::TagIndex tag);
  void throw_reference();
  void access_local(const Instruction& instruction);

  ModuleCode& code_;
  const rt::Module& module_;
  const rt::Function& function_;
  Body body_;
  FrameLayout layout_;
  Translation translation_;
  Emitter emitter_;
  DataTranslator data_;
  InliningPolicy inlining_;
  std::vector<Label> landing_labels_;
  std::vector<Block> blocks_;
  std::vector<CountedBody> counted_;
};

void Translator::visit(const Instruction& instruction) {
  emitter_.begin({instruction.offset, body_.call}, body_.region_of(instruction));
  const Opcode opcode = instruction.opcode;
  switch (opcode) {
    case Opcode::local_get:
    case Opcode::local_set:
    case Opcode::local_tee:
      return access_local(instruction);
    case Opcode::unreachable:
      return emitter_.emit(step_for(Operation::trap).add(rt::TrapKind::unreachable));
    case Opcode::block:
    case Opcode::try_:
      open(instruction.block);
      return;
    case Opcode::loop:
      return open_loop(instruction);
    case Opcode::if_:
      return open_if(instruction);
    case Opcode::try_table:
      return open_try_table(instruction);
    case Opcode::else_:
      return begin_else(instruction);
    case Opcode::catch_:
    case Opcode::catch_all:
      return begin_catch(instruction);
    case Opcode::delegate:
    case Opcode::end:
      if (blocks_.size() - 1 != body_.block) {
        return close(instruction);
      }
      return body_.call == not_inlined ? close_function(instruction)
                                       : close_inlined_body(instruction);
    case Opcode::br:
      return branch(target_of(instruction));
    case Opcode::br_if:
      return branch_if(target_of(instruction), emitter_.take_condition(), true);
    case Opcode::br_on_null:
      return branch_on_null(instruction);
    case Opcode::br_on_non_null:
    case Opcode::br_on_cast:
    case Opcode::br_on_cast_fail:
      return branch_on_reference(instruction);
    case Opcode::br_table:
      return branch_table(instruction);
    case Opcode::return_:
      return branch(blocks_[body_.block]);
    case Opcode::call:
    case Opcode::return_call:
      return call_direct(instruction, opcode == Opcode::return_call);
    case Opcode::call_indirect:
    case Opcode::return_call_indirect:
      return call_indirect(instruction, opcode == Opcode::return_call_indirect);
    case Opcode::call_ref:
    case Opcode::return_call_ref:
      return call_reference(type_named_by(instruction), opcode == Opcode::return_call_ref);
    case Opcode::throw_:
      return throw_new(instruction.first<rt::TagIndex>());
    case Opcode::rethrow:
      emitter_.push_slot(layout_.first_exception_slot + rt::raw(instruction.exception_slot),
                         Representation::ref);
      return throw_reference();
    case Opcode::throw_ref:
      return throw_reference();
    default:
      return data_.translate(instruction);
  }
}

Translation Translator::finish() && {
  StepList steps = emitter_.take_steps();
  steps.landings = std::move(landing_labels_);
  if (is_last_tier()) {
    shorten_jumps(steps);
  }
  use_accumulators(steps);
  add_step_counters(steps);
  Assembly assembly = assemble(steps);
  translation_.words = std::move(assembly.words);
  translation_.sites = std::move(assembly.sites);
  for (size_t index = 0; index < translation_.landings.size(); ++index) {
    translation_.landings[index].position = assembly.landing_positions[index];
  }
  translation_.first_exception_slot = layout_.first_exception_slot;
  // The last batch of cleared slots may reach past the locals.
  translation_.frame_slots =
      std::max(emitter_.frame_slots(), emitter_.home(0) + slots_per_clearing);
  return std::move(translation_);
}

void Translator::access_local(const Instruction& instruction) {
  const Local local = body_.locals[instruction.first<rt::LocalIndex>()];
  if (instruction.opcode != Opcode::local_get) {
    emitter_.set_local(local.value.slot);
  }
  if (instruction.opcode != Opcode::local_set) {
    emitter_.push(local.value, local.type);
  }
}

// Blocks.

void Translator::begin_function() {
  emitter_.begin({function_.offset}, rt::no_region);
  count_from(step_for(Operation::count_call).add(Word{0}), function_.offset);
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
  if (code_.options().poll_in_loops) {
    emitter_.emit(step_for(Operation::poll));
  }
  const uint32_t state_slots = emitter_.next_home() - layout_.first_local_slot;
  count_from(step_for(Operation::count_loop).add(Word{0}).add(instruction.offset).add(state_slots),
             instruction.offset);
}

void Translator::open_if(const Instruction& instruction) {
  const Step condition = emitter_.take_condition();
  const Label else_label = emitter_.new_label();
  open(instruction.block).else_label = else_label;
  emitter_.branch(condition, false, else_label);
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

// The first field of `step` is its cost, which count_until fills in.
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
  emitter_.step_at(body.step).fields[0] = std::clamp(bytes - body.inner_bytes, 1U, max_cost);
  if (!counted_.empty()) {
    counted_.back().inner_bytes += bytes;
  }
}

// Branches.

Label Translator::aim_at(Block& target) {
  target.is_targeted = true;
  return target.label;
}

void Translator::set_landing(rt::ClauseId clause, Label label, uint32_t first_slot) {
  const uint32_t index = translation_.first_landing[clause.region] + clause.position;
  translation_.landings[index].first_slot = first_slot;
  landing_labels_[index] = label;
}

// Several values move as one range, so that a branch is a few steps whatever it carries.
void Translator::prepare_values(const Block& target) {
  if (target.arity > 1 || (is_function(target) && function_.type->result_slots > 1)) {
    emitter_.settle(emitter_.height() - target.arity, emitter_.height());
  }
}

bool Translator::is_plain_jump(const Block& target) const {
  return !is_function(target) && emitter_.is_in_place(target.arity, target.first_slot);
}

// After prepare_values this leaves the operand stack as it is, so it can be one path of several.
void Translator::branch(Block& target) {
  prepare_values(target);
  if (is_function(target)) {
    return return_results();
  }
  emitter_.copy_top(target.arity, target.first_slot);
  emitter_.jump(aim_at(target));
}

void Translator::return_results() {
  const uint32_t slots = function_.type->result_slots;
  if (slots == 0) {
    emitter_.emit(step_for(Operation::return_nothing).add(layout_.link_slot));
  } else if (slots == 1) {
    Step step = step_for(Operation::return_value);
    emitter_.duplicate();
    emitter_.take(step, Representation::i64);
    emitter_.emit(step.add(layout_.link_slot));
  } else {
    const uint32_t first = emitter_.next_home() - slots;
    emitter_.emit(step_for(Operation::return_range).add(layout_.link_slot).add(first).add(slots));
  }
}

void Translator::branch_if(Block& target, const Step& condition, bool when) {
  prepare_values(target);
  if (is_plain_jump(target)) {
    return emitter_.branch(condition, when, aim_at(target));
  }
  const Label not_taken = emitter_.new_label();
  emitter_.branch(condition, !when, not_taken);
  branch(target);
  emitter_.bind(not_taken);
}

void Translator::branch_on_null(const Instruction& instruction) {
  // The branch does not carry the reference, which waits at home above the values that it does.
  const uint32_t top = emitter_.height() - 1;
  emitter_.settle(top, top + 1);
  emitter_.duplicate();
  const Step is_present = emitter_.take_condition(Opcode::i64_eqz);
  emitter_.drop();
  branch_if(target_of(instruction), is_present, false);
  emitter_.push_slot(emitter_.next_home(), Representation::ref);
}

void Translator::branch_on_reference(const Instruction& instruction) {
  emitter_.duplicate();
  if (instruction.opcode == Opcode::br_on_non_null) {
    branch_if(target_of(instruction), emitter_.take_condition(Opcode::i64_eqz), true);
    emitter_.drop();
  } else {
    data_.test_type(instruction.type);
    branch_if(target_of(instruction), emitter_.take_condition(),
              instruction.opcode == Opcode::br_on_cast);
  }
}

void Translator::branch_table(const Instruction& instruction) {
  const Step step = emitter_.take_table_index(static_cast<uint32_t>(instruction.labels.size()));
  // All targets take the same values. At home, they are in place for any target or for none.
  const uint32_t arity = target_of(instruction).arity;
  emitter_.settle(emitter_.height() - arity, emitter_.height());
  const uint32_t first_slot = emitter_.home(emitter_.height() - arity);

  std::vector<Label> labels;
  std::vector<Block*> stubbed;
  const auto add_target = [&](Block& target) {
    if (!is_function(target) && (arity == 0 || target.first_slot == first_slot)) {
      labels.push_back(aim_at(target));
      return;
    }
    if (!target.table_stub) {
      target.table_stub = emitter_.new_label();
      stubbed.push_back(&target);
    }
    labels.push_back(*target.table_stub);
  };
  for (const rt::LabelDepth depth : instruction.labels) {
    add_target(block_at(depth));
  }
  add_target(target_of(instruction));

  emitter_.jump_table(step, labels);
  for (Block* target : stubbed) {
    emitter_.bind(*std::exchange(target->table_stub, std::nullopt));
    branch(*target);
  }
}

// Calls and throws.

void Translator::call_direct(const Instruction& instruction, bool is_tail) {
  const auto index = instruction.first<rt::FunctionIndex>();
  const rt::Function& callee = module_.functions[index];
  if (is_tail || callee.is_imported()) {
    data_.push_function(index);
    return call_reference(*callee.type, is_tail);
  }
  if (is_last_tier()) {
    if (const auto locals = inlining_.consider(index, body_.depth)) {
      return inline_call(instruction, *locals);
    }
  }
  Step step = step_for(Operation::call, Sink::slot);
  step.add(data_.layout().function(index)).add(&code_.code(index));
  step.add(emitter_.take_range(callee.type->params.size()));
  emitter_.emit_call(step, callee.type->results);
}

// The body is a block that begins at the arguments, and has its locals for its first operands.
void Translator::inline_call(const Instruction& call, const InlinedLocals& locals) {
  const auto callee = call.first<rt::FunctionIndex>();
  const rt::DefinedType& type = *module_.functions[callee].type;
  const auto param_count = static_cast<uint32_t>(type.params.size());
  const uint32_t height = emitter_.height() - param_count;
  emitter_.settle(0, height);
  Body body{place_inlined_locals(locals, param_count), blocks_.size(), body_.depth + 1,
            translation_.inlined_calls.append({call.offset, body_.call}), body_.region_of(call)};
  blocks_.push_back({emitter_.new_label(), height, emitter_.home(height),
                     static_cast<uint32_t>(type.results.size())});

  std::swap(body_, body);
  rt::FunctionDecoder(module_, callee).run(*this);
  std::swap(body_, body);
}

// A parameter that is never set stays wherever the argument is.
Locals Translator::place_inlined_locals(const InlinedLocals& locals, uint32_t param_count) {
  const uint32_t first = emitter_.height() - param_count;
  Locals placed;
  for (const rt::LocalIndex index : locals.indices()) {
    const InlinedLocal& local = locals[index];
    const uint32_t position = first + rt::raw(index);
    if (rt::raw(index) >= param_count) {
      if (local.is_read_before_set) {
        data_.push_zero(local.type);
      } else {
        emitter_.push_slot(emitter_.next_home(), local.type);
      }
    }
    if (local.is_set) {
      emitter_.settle(position, position + 1);
    }
    placed.append({emitter_.pin(position), local.type});
  }
  return placed;
}

void Translator::close_inlined_body(const Instruction& instruction) {
  const Block& body = blocks_.back();
  if (body.is_targeted || !instruction.falls_through) {
    leave_arm(instruction);
    emitter_.bind(body.label);
    emitter_.push_homes(instruction.block.results);
  } else if (body.arity == 1) {
    emitter_.keep_top_at(body.height);
  } else {
    emitter_.drop_to(body.height);
  }
  blocks_.pop_back();
}

// The arguments lie below the operand that names the callee.
void Translator::settle_arguments(const rt::DefinedType& type) {
  const uint32_t end = emitter_.height() - 1;
  emitter_.settle(end - type.params.size(), end);
}

void Translator::call_indirect(const Instruction& instruction, bool is_tail) {
  const rt::DefinedType& type = type_named_by(instruction);
  settle_arguments(type);
  Step step = step_for(Operation::find_callee, Sink::slot);
  emitter_.take(step, Representation::i64);
  step.add(data_.layout().table(instruction.second<rt::TableIndex>())).add(&type);
  emitter_.produce(step, Representation::ref);
  call_reference(type, is_tail);
}

void Translator::call_reference(const rt::DefinedType& type, bool is_tail) {
  Step step =
      is_tail ? step_for(Operation::tail_call) : step_for(Operation::call_reference, Sink::slot);
  emitter_.take(step, Representation::ref);
  step.add(emitter_.take_range(type.params.size()));
  if (is_tail) {
    emitter_.emit(step);
  } else {
    emitter_.emit_call(step, type.results);
  }
}

void Translator::throw_new(rt::TagIndex tag) {
  const uint32_t first_value = emitter_.take_range(module_.tags[tag].type->params.size());
  emitter_.emit(step_for(Operation::throw_new).add(data_.layout().tag(tag)).add(first_value));
}

void Translator::throw_reference() {
  Step step = step_for(Operation::throw_reference);
  emitter_.take(step, Representation::ref);
  emitter_.emit(step);
}

}  // namespace

Translation translate_function(ModuleCode& module, rt::FunctionIndex function) {
  rt::FunctionDecoder decoder(module.module(), function);
  Translator translator(module, function, decoder.locals());
  decoder.run(translator);
  return std::move(translator).finish();
}

}  // namespace backstop::interp
