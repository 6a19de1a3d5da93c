// Calls and returns, by the convention in jit/ir/convention.h. A v128 travels as two f64 slots.

#include <algorithm>
#include <array>
#include <cstddef>

#include "jit/ir/translate/translator.h"

namespace backstop::jit::ir {
namespace {

uint32_t transfer_offset(size_t slot) {
  return static_cast<uint32_t>(offsetof(rt::Context, transfer) + slot * sizeof(rt::Slot));
}

Type slot_type(rt::ValueType type) {
  return type == rt::v128_type ? Type::f64 : type_of(type);
}

}  // namespace

// Fills the whole slot, as the other tier and the host expect.
void Translator::store_slot(const Address& address, Value value) {
  if (builder_.type(value) == Type::f32) {
    value = builder_.numeric(rt::Opcode::i32_reinterpret_f32, {value});
  }
  builder_.store(address, builder_.widen(value));
}

// Stores the slots that travel in memory, and returns the others.
Translator::Values Translator::send(std::span<const Value> values, uint32_t in_registers) {
  Values slots;
  slots.reserve(values.size() + 1);
  for (const Value value : values) {
    if (builder_.type(value) == Type::v128) {
      slots.push_back(builder_.numeric(rt::Opcode::f64x2_extract_lane, {value}, 0));
      slots.push_back(builder_.numeric(rt::Opcode::f64x2_extract_lane, {value}, 1));
    } else {
      slots.push_back(value);
    }
  }
  if (slots.size() > in_registers) {
    const Value context = this->context();
    for (size_t slot = in_registers; slot < slots.size(); ++slot) {
      store_slot({context, transfer_offset(slot)}, slots[slot]);
    }
    slots.resize(in_registers);
  }
  return slots;
}

Translator::Values Translator::receive(Types types, std::span<const Value> registers) {
  size_t slot = 0;
  Value context = no_value;
  const auto next = [&](Type type) {
    if (slot < registers.size()) {
      return registers[slot++];
    }
    if (context == no_value) {
      context = this->context();
    }
    return builder_.load(type, {context, transfer_offset(slot++)});
  };

  Values values;
  for (const rt::ValueType type : types) {
    if (type == rt::v128_type) {
      const Value low = builder_.numeric(rt::Opcode::f64x2_splat, {next(Type::f64)});
      values.push_back(builder_.numeric(rt::Opcode::f64x2_replace_lane, {low, next(Type::f64)}, 1));
    } else {
      values.push_back(next(type_of(type)));
    }
  }
  return values;
}

void Translator::receive_parameters() {
  Values registers;
  for (const rt::ValueType param : function_.type->params) {
    const Type type = slot_type(param);
    const size_t end = registers.size() + rt::slot_count(param.representation());
    while (registers.size() < std::min<size_t>(end, register_argument_slots)) {
      registers.push_back(
          builder_.append({.op = Op::parameter, .type = type, .immediate = registers.size()}));
    }
  }
  uint32_t index = 0;
  for (const Value param : receive(function_.type->params, registers)) {
    builder_.set(local(index++), param);
  }
}

void Translator::return_results() {
  builder_.terminate({.op = Op::ret},
                     send(pop(function_.type->results.size()), register_result_slots));
}

void Translator::visit_call(const Instruction& instruction) {
  using enum rt::Opcode;
  const rt::Opcode opcode = instruction.opcode;
  const bool is_tail =
      opcode == return_call || opcode == return_call_indirect || opcode == return_call_ref;
  if (opcode == call || opcode == return_call) {
    call_directly(instruction.first<rt::FunctionIndex>(), is_tail);
  } else {
    call_unknown(instruction, is_tail);
  }
}

void Translator::call_directly(rt::FunctionIndex index, bool is_tail) {
  const rt::Function& callee = module_.functions[index];
  if (callee.is_imported()) {
    const Node by_reference{.op = is_tail ? Op::tail_call_reference : Op::call_reference};
    call_function(*callee.type, by_reference, instance_word(unit_.layout.function(index)), true);
  } else if (!is_tail && should_inline(index)) {
    inline_call(index);
  } else {
    const Node direct{.op = is_tail ? Op::tail_call : Op::call, .immediate = raw(index)};
    call_function(*callee.type, direct, no_value, callee.may_throw);
  }
}

CallSite Translator::call_site(size_t callee_size) const {
  if (is_hot(flow_.heat(), callee_size)) {
    return CallSite::hot;
  }
  if (builder_.is_cold()) {
    return CallSite::cold;
  }
  if (flow_.is_avoided()) {
    return loop_depth_ > 0 ? CallSite::ordinary : CallSite::cold;
  }
  return loop_depth_ > 0 ? CallSite::in_a_loop : CallSite::ordinary;
}

bool Translator::should_inline(rt::FunctionIndex callee) {
  constexpr uint32_t deepest_nesting = 4;
  // A trace has a line for every frame.
  if (!unit_.source.may_inline || unit_.source.options.trace_unwind) {
    return false;
  }
  uint32_t nesting = 0;
  for (const Translator* frame = this; frame != nullptr; frame = frame->caller_) {
    if (frame->index_ == callee || ++nesting > deepest_nesting) {
      return false;
    }
  }
  return unit_.inlining.admit(callee, call_site(module_.functions[callee].body.size()));
}

void Translator::inline_call(rt::FunctionIndex callee) {
  const rt::DefinedType& type = *module_.functions[callee].type;
  const Values arguments = pop(type.params.size());
  Translator inner{unit_, callee, this};
  if (inner.function_.is_substitute && !arguments.empty()) {
    inner.invoked_ = function_in_table(arguments.front());
  }
  const Types locals = inner.decoder_.locals();
  for (uint32_t index = 0; index < locals.size(); ++index) {
    const bool is_param = index < arguments.size();
    builder_.set(inner.local(index),
                 is_param ? arguments[index] : builder_.function().zero(type_of(locals[index])));
  }
  inner.restore_position();
  inner.burn_fuel();
  inner.decoder_.run(inner);
  const Values results = inner.pop(type.results.size());
  builder_.retire_variables(inner.first_local_);
  for (const Value result : results) {
    push(result);
  }
}

void Translator::call_function(const rt::DefinedType& type, Node node, Value callee,
                               bool may_throw) {
  Values operands = send(pop(type.params.size()), register_argument_slots);
  if (callee != no_value) {
    operands.insert(operands.begin(), callee);
  }
  if (is_terminator(node.op)) {
    builder_.terminate(node, operands);
    return;
  }

  const bool is_observed = has_handler() || unit_.source.options.trace_unwind;
  node.site = builder_.site();
  node.propagates = may_throw && !is_observed;
  node.type = type.results.empty() ? Type::none : slot_type(type.results.front());
  if (may_throw && is_observed) {
    // Nothing may come between the call and its on_throw.
    builder_.write_variables();
  }
  const Value first_result = builder_.append(node, operands);
  if (may_throw && is_observed) {
    const BlockId threw = builder_.add_cold_block();
    const BlockId returned = builder_.add_block();
    builder_.terminate({.op = Op::on_throw}, {}, std::array{threw, returned});
    builder_.start(threw);
    raise();
    builder_.start(returned);
  }
  for (const Value result : receive(type.results, {&first_result, register_result_slots})) {
    push(result);
  }
}

}  // namespace backstop::jit::ir
