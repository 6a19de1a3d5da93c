// The forms in which a value can be an instruction's argument.

#include "jit/ir/known_bits.h"
#include "jit/x64/select/selector.h"

namespace backstop::jit::x64 {

using namespace ir;

std::optional<int32_t> Selector::small_constant(Value value) const {
  const std::optional<uint64_t> bits = function_.constant_bits(value);
  if (!bits || !is_integer(node(value).type)) {
    return std::nullopt;
  }
  const int64_t number = sign_extended(node(value).type, *bits);
  return std::in_range<int32_t>(number) ? std::optional{static_cast<int32_t>(number)}
                                        : std::nullopt;
}

// Its one use may be a comparison that a later instruction has already repeated.
bool Selector::can_absorb(Value value) const {
  const Facts& facts = facts_[value];
  return facts.uses == 1 && facts.block == block_ && facts.result == regalloc::no_virtual_register;
}

bool Selector::can_absorb_load(Value value) const {
  return node(value).op == Op::load && can_absorb(value) && facts_[value].epoch == epoch_;
}

Argument Selector::absorb_load(Value load) {
  facts_[load].is_absorbed = true;
  return address_of(load);
}

VirtualRegister Selector::result_of(Value value) {
  if (facts_[value].result == regalloc::no_virtual_register) {
    facts_[value].result = machine_.types.append(node(value).type);
  }
  return facts_[value].result;
}

Argument Selector::in_register(Value value) {
  const Type type = node(value).type;
  const Argument named{.size = size_of(type)};
  const auto with = [&](VirtualRegister base) {
    Argument argument = named;
    argument.base = base;
    return argument;
  };
  switch (node(value).op) {
    case Op::constant:
      if (is_integer(type)) {
        return materialize(type, node(value).immediate);
      }
      return load_pooled(register_or_memory(value), type);
    case Op::type_address:
      return emit({.form = Form::type_address, .immediate = node(value).immediate}, type, {});
    case Op::instance:
      return with(pinned_instance);
    case Op::frame_base:
      return with(pinned_frame_base);
    case Op::memory_base:
      return with(pinned_memory_base);
    default:
      // An i32 is already zero-extended.
      return with(node(value).is(rt::Opcode::i64_extend_i32_u) ? in_register(input(value, 0)).base
                                                               : result_of(value));
  }
}

Argument Selector::load_pooled(const Argument& argument, Type type) {
  if (selection_.constants[argument.number] == VectorBits{}) {
    return materialize(type, 0);
  }
  const Mnemonic scalar = type == Type::f32 ? Inst::kIdVmovss : Inst::kIdVmovsd;
  return plain(type == Type::v128 ? Inst::kIdVmovups : scalar, type, {argument});
}

// In a register or a spill slot.
Argument Selector::anywhere(Value value) {
  Argument argument = in_register(value);
  argument.needs_register = false;
  return argument;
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

Argument Selector::address_of(Value access) {
  const Node& defined = node(access);
  Argument address{.kind = Argument::Kind::memory,
                   .size = rt::info(defined.opcode).access_size,
                   .base = in_register(input(access, 0)).base,
                   .site = defined.site,
                   .number = static_cast<int64_t>(defined.immediate)};
  Value index = input(access, 1);
  address.shift = defined.shift;
  const auto fits = [&](uint64_t addend) {
    return addend <= static_cast<uint64_t>(INT32_MAX - address.number) >> address.shift;
  };
  if (const std::optional<uint64_t> bits = function_.constant_bits(index); bits && fits(*bits)) {
    address.number += static_cast<int64_t>(*bits << address.shift);
    return address;
  }

  // An address is computed in 64 bits, so it can take over only arithmetic that cannot wrap.
  const auto constant_step = [&](rt::Opcode opcode) {
    return node(index).is(opcode) && can_absorb(index) ? function_.constant_bits(input(index, 1))
                                                       : std::nullopt;
  };
  const auto bound = [&] { return possible_bits(function_, input(index, 0)); };
  if (const std::optional<uint64_t> addend = constant_step(rt::Opcode::i32_add);
      addend && fits(*addend) && bound() + *addend <= UINT32_MAX) {
    address.number += static_cast<int64_t>(*addend << address.shift);
    index = input(index, 0);
  }
  if (const std::optional<uint64_t> shift = constant_step(rt::Opcode::i32_shl);
      shift && *shift + address.shift <= largest_address_shift && bound() << *shift <= UINT32_MAX) {
    address.shift += static_cast<uint8_t>(*shift);
    index = input(index, 0);
  }
  address.index = in_register(index).base;
  return address;
}

// For a float or vector type the bits must be zero.
Argument Selector::materialize(Type type, uint64_t bits) {
  return emit({.form = Form::constant, .immediate = bits}, type, {});
}

Argument Selector::pooled(VectorBits bits, uint8_t size) {
  const auto [entry, is_new] = pool_.emplace(bits, selection_.constants.size());
  if (is_new) {
    selection_.constants.push_back(bits);
  }
  return {.kind = Argument::Kind::constant, .size = size, .number = entry->second};
}

}  // namespace backstop::jit::x64
