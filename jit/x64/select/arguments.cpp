// The forms in which a value can be an instruction's argument.

#include "jit/x64/select/selector.h"

namespace backstop::jit::x64 {

using namespace ir;

Argument Selector::absorb_load(Value load) {
  facts_[load].is_absorbed = true;
  return address_of(load);
}

VirtualRegister Selector::register_of(Value value) {
  // An i32 is already zero-extended.
  value = node(value).is(rt::Opcode::i64_extend_i32_u) ? input(value, 0) : value;
  switch (node(value).op) {
    case Op::constant:
    case Op::type_address:
      return make_afresh(value);
    case Op::instance:
      return backend::pinned(reg::instance);
    case Op::frame_base:
      return backend::pinned(reg::rsp);
    case Op::memory_base:
      return backend::pinned(reg::memory_base);
    default:
      return result_of(value);
  }
}

// Apart, so that `register_of` needs no frame.
[[gnu::noinline]] VirtualRegister Selector::make_afresh(Value value) {
  const Node& made = node(value);
  if (made.op == Op::type_address) {
    return emit({.form = Form::type_address, .immediate = made.immediate}, made.type, {}).base;
  }
  return is_integer(made.type) ? materialize(made.type, made.immediate).base
                               : load_pooled(register_or_memory(value), made.type).base;
}

Argument Selector::load_pooled(const Argument& argument, Type type) {
  if (selection_.constants[argument.number] == VectorBits{}) {
    return materialize(type, 0);
  }
  const Mnemonic scalar = type == Type::f32 ? Inst::kIdVmovss : Inst::kIdVmovsd;
  return plain(type == Type::v128 ? Inst::kIdVmovups : scalar, type, {argument});
}

Argument Selector::register_or_memory(Value value) {
  const Node& defined = node(value);
  if (defined.op == Op::constant && !is_integer(defined.type)) {
    return defined.type == Type::v128 ? pooled(function_.vectors[defined.immediate])
                                      : pooled({defined.immediate, 0}, size_of(defined.type));
  }
  if (can_absorb_load(value) && rt::info(defined.opcode).access_size == size_of(defined.type)) {
    return absorb_load(value);
  }
  return anywhere(value);
}

Argument Selector::any_operand(Value value) {
  const std::optional<int32_t> constant = small_constant(value);
  return constant ? immediate(*constant) : register_or_memory(value);
}

// For a float or vector type the bits must be zero.
Argument Selector::materialize(Type type, uint64_t bits) {
  return emit({.form = Form::constant, .immediate = bits}, type, {});
}

Argument Selector::pooled(VectorBits bits, uint8_t size) {
  return {.kind = Argument::Kind::constant, .size = size, .number = position_of(bits)};
}

}  // namespace backstop::jit::x64
