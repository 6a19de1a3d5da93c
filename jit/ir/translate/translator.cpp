#include "jit/ir/translate/translator.h"

#include <cstddef>

namespace backstop::jit::ir {

void translate(const Source& source, Function& function) {
  const size_t body_size = source.module.functions[source.function].body.size();
  function.budget.allow_for(body_size);
  function.is_loop_entry = source.loop.has_value();
  function.has_several_memories = source.module.memories.size() > 1;
  if (!source.module.memories.empty()) {
    const rt::MemoryType& memory = source.module.memories[rt::MemoryIndex{0}].type;
    function.most_pages = memory.pages.maximum.value_or(function.most_pages);
  }
  function.reserve_for(body_size);
  Unit unit{source, rt::InstanceLayout{source.module}, Builder{function},
            InliningPolicy{source.module, source.function}};
  Translator{unit, source.function, nullptr}.translate_function();
  unit.builder.finish();
}

Translator::Translator(Unit& unit, rt::FunctionIndex function, Translator* caller)
    : unit_(unit),
      builder_(unit.builder),
      module_(unit.source.module),
      index_(function),
      function_(module_.functions[function]),
      caller_(caller),
      inlined_at_(caller != nullptr ? builder_.site() : no_site),
      decoder_(module_, function),
      handlers_(function_.has_rethrows ? rt::HandlerTable{module_, function} : rt::HandlerTable{}),
      flow_(caller != nullptr ? Flow{unit.source.profile(function), caller->flow_}
                              : Flow{unit.source.profile(function)}),
      offset_(function_.offset),
      loop_depth_(caller != nullptr ? caller->loop_depth_ : 0),
      first_local_(add_variables(decoder_.locals())),
      raised_at_(builder_.add_variable(Type::i32)) {
  first_exception_slot_ = Variable{builder_.function().variables.size()};
  for (uint32_t slot = 0; slot < handlers_.exception_slot_count(); ++slot) {
    builder_.add_variable(Type::i64);
  }
  const Types results = function_.type->results;
  labels_.push_back({.opcode = rt::Opcode::block,
                     .height = 0,
                     .first_carried = add_variables(results),
                     .carried_count = static_cast<uint32_t>(results.size())});
}

void Translator::translate_function() {
  builder_.function().is_profiled = flow_.runs() != 0;
  restore_position();
  if (unit_.source.loop) {
    begin_loop_entry(*unit_.source.loop);
  } else {
    receive_parameters();
    burn_fuel();
  }
  decoder_.run(*this);
  return_results();
}

void Translator::visit(const Instruction& instruction) {
  offset_ = instruction.offset;
  region_ = instruction.region;
  restore_position();

  const rt::OpcodeInfo& info = rt::info(instruction.opcode);
  if (info.effects == rt::Effects::atomic) {
    access_atomically(instruction);
  } else if (info.access_size != 0) {
    access_memory(instruction);
  } else if (info.effects != rt::Effects::other && info.has_fixed_signature && info.result) {
    numeric(instruction);
  } else {
    visit_other(instruction);
  }
}

void Translator::visit_other(const Instruction& instruction) {
  using enum rt::Opcode;
  switch (instruction.opcode) {
    case nop:
      break;
    case drop:
      stack_.pop_back();
      break;
    case local_get:
      push(builder_.get(local(instruction.first_index)));
      break;
    case local_set:
      builder_.set(local(instruction.first_index), pop());
      break;
    case local_tee:
      builder_.set(local(instruction.first_index), peek(0));
      break;
    case select:
    case select_typed: {
      const Value condition = pop();
      const Value if_false = pop();
      push(builder_.select(condition, pop(), if_false));
      break;
    }

    case unreachable:
      builder_.trap(rt::TrapKind::unreachable);
      break;
    case block:
      open_label(instruction, instruction.block.results);
      break;
    case loop:
      open_loop(instruction);
      break;
    case if_:
      open_if(instruction);
      break;
    case else_:
      finish_arm(instruction);
      start_else(labels_.back());
      break;
    case end:
      close_label(instruction);
      break;
    case delegate:
      record_handlers(instruction);
      close_label(instruction);
      break;
    case br:
      jump_to(label(instruction.first<rt::LabelDepth>()));
      break;
    case br_if:
      branch_if(instruction);
      break;
    case br_on_null:
    case br_on_non_null:
    case br_on_cast:
    case br_on_cast_fail:
      label(instruction.first<rt::LabelDepth>()).runs += flow_.pass(offset_);
      visit_reference(instruction);
      break;
    case br_table:
      branch_table(instruction);
      break;
    case return_:
      if (caller_ == nullptr) {
        return_results();
      } else {
        jump_to(labels_.front());
      }
      break;

    case try_:
    case try_table:
      record_handlers(instruction);
      open_try(instruction);
      break;
    case catch_:
    case catch_all:
      record_handlers(instruction);
      start_catch(instruction);
      break;
    case throw_:
      throw_new(instruction);
      break;
    case rethrow:
      throw_box(builder_.get(exception_slot(instruction.exception_slot)));
      break;
    case throw_ref:
      throw_box(non_null(pop(), rt::TrapKind::null_exception_reference));
      break;

    case call:
    case call_indirect:
    case call_ref:
    case return_call:
    case return_call_indirect:
    case return_call_ref:
      visit_call(instruction);
      break;

    case i64_add128:
    case i64_sub128:
      add_wide(instruction.opcode == i64_add128);
      break;
    case i64_mul_wide_s:
    case i64_mul_wide_u:
      multiply_wide(instruction.opcode == i64_mul_wide_s);
      break;

    default:
      if (!visit_storage(instruction) && !visit_reference(instruction)) {
        visit_aggregate(instruction);
      }
  }
}

void Translator::push(Value value) {
  constexpr size_t deepest_unparked = 64;
  Operand& operand = stack_.emplace_back();
  operand.value = value;
  if (stack_.size() > deepest_unparked) {
    const auto [entry, is_new] = deep_operands_.try_emplace({stack_.size(), builder_.type(value)});
    if (is_new) {
      entry->second = builder_.add_variable(builder_.type(value));
    }
    operand.parked = entry->second;
    builder_.set(entry->second, value);
  }
}

Value Translator::peek(size_t depth) {
  const Operand& operand = stack_[stack_.size() - 1 - depth];
  return operand.parked ? builder_.get(*operand.parked) : operand.value;
}

Value Translator::pop() {
  const Value value = peek(0);
  stack_.pop_back();
  return value;
}

Translator::Values Translator::pop(size_t count) {
  Values values(count);
  for (size_t position = count; position-- > 0;) {
    values[position] = pop();
  }
  return values;
}

Variable Translator::add_variables(Types types) {
  const Variable first{builder_.function().variables.size()};
  for (const rt::ValueType type : types) {
    builder_.add_variable(type_of(type));
  }
  return first;
}

Value Translator::instance_word(uint32_t offset) {
  return builder_.load_word(builder_.instance(), offset);
}

Value Translator::context() {
  return instance_word(offsetof(rt::Instance, context));
}

void Translator::burn_fuel() {
  if (unit_.source.options.burns_fuel) {
    builder_.append({.op = Op::burn_fuel, .site = builder_.site()});
  }
}

void Translator::restore_position() {
  builder_.set_position(offset_, inlined_at_, function_.is_substitute);
}

}  // namespace backstop::jit::ir
