// Calls, inlined or not, and throws.

#include <utility>

#include "interp/translator/translator.h"
#include "runtime/module/function_decoder.h"

namespace backstop::interp {

using rt::Representation;

void Translator::call_direct(const Instruction& instruction, bool is_tail) {
  const auto index = instruction.first<rt::FunctionIndex>();
  const rt::Function& callee = module_.functions[index];
  if (is_tail || callee.is_imported()) {
    data_.push_function(index);
    return call_reference(*callee.type, is_tail);
  }
  if (is_last_tier() && !code_.options().burns_fuel) {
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
  call_unknown(type, is_tail);
}

void Translator::call_unknown(const rt::DefinedType& type, bool is_tail) {
  if (!is_last_tier() && !is_tail) {
    Step step = step_for(Operation::count_callee);
    emitter_.duplicate();
    emitter_.take(step, Representation::ref);
    emitter_.emit(step.add(Word{0}).add(rt::FunctionIndex{}));
  }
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

}  // namespace backstop::interp
