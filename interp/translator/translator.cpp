#include "interp/translator/translator.h"

#include <algorithm>
#include <utility>

#include "interp/translator/accumulators.h"
#include "interp/translator/assembler.h"
#include "interp/translator/jumps.h"
#include "interp/translator/step_counts.h"
#include "runtime/module/function_decoder.h"

namespace backstop::interp {

using rt::Opcode;
using rt::Representation;

namespace {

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

}  // namespace

Translator::Translator(ModuleCode& code, rt::FunctionIndex function, ValueTypes locals)
    : code_(code),
      module_(code.module()),
      function_(module_.functions[function]),
      layout_(lay_out(*function_.type, locals, body_.locals)),
      translation_(begin_translation(module_, function)),
      emitter_(layout_.first_exception_slot + translation_.handlers.exception_slot_count()),
      data_(module_, emitter_),
      inlining_(module_, function_),
      landing_labels_(translation_.landings.size()) {
  constexpr size_t usual_bytes_per_step = 4;
  emitter_.reserve(function_.body.size() / usual_bytes_per_step);
  begin_function();
}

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
      return call_unknown(type_named_by(instruction), opcode == Opcode::return_call_ref);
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
  } else {
    mark_targets(steps);
  }
  use_accumulators(steps);
  add_step_counters(steps);
  Assembly assembly =
      assemble(steps, is_last_tier() ? fuse_steps(steps) : fuse_steps_quickly(steps));
  translation_.words = std::move(assembly.words);
  translation_.sites = std::move(assembly.sites);
  translation_.count_probes = std::move(assembly.count_probes);
  translation_.callee_probes = std::move(assembly.callee_probes);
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

Translation translate_function(ModuleCode& module, rt::FunctionIndex function) {
  rt::FunctionDecoder decoder(module.module(), function);
  Translator translator(module, function, decoder.locals());
  decoder.run(translator);
  return std::move(translator).finish();
}

}  // namespace backstop::interp
