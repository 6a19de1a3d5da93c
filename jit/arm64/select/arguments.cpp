// The forms in which a value can be an instruction's argument.

#include <cstddef>

#include "jit/arm64/select/selector.h"
#include "runtime/store/instance.h"

namespace backstop::jit::arm64 {

using namespace ir;
using enum rt::Opcode;

Argument Selector::in_register(Value value) {
  const Node& defined = node(value);
  const auto held_in = [&](VirtualRegister base) {
    return Argument{.shape = shape_of(defined.type), .base = base};
  };
  switch (defined.op) {
    case Op::constant:
      if (defined.type == Type::v128) {
        return literal(defined.type, function_.vectors[defined.immediate]);
      }
      return is_integer(defined.type) ? materialize(defined.type, defined.immediate)
                                      : literal(defined.type, {defined.immediate, 0});
    case Op::type_address:
      return emit({.form = Form::type_address, .immediate = defined.immediate}, defined.type, {});
    case Op::instance:
      return held_in(backend::pinned(reg::instance));
    case Op::frame_base:
      return held_in(backend::pinned(reg::stack_pointer));
    case Op::memory_base:
      return held_in(backend::pinned(reg::memory_base));
    case Op::load:
      if (node(input(value, 0)).op == Op::instance &&
          defined.immediate == offsetof(rt::Instance, context)) {
        return held_in(backend::pinned(reg::context));
      }
      return held_in(result_of(value));
    default:
      // An i32 is already zero-extended.
      return held_in(defined.is(i64_extend_i32_u) ? in_register(input(value, 0)).base
                                                  : result_of(value));
  }
}

// For an instruction that ignores the upper half of an i32.
Argument Selector::operand(Value value) {
  if (node(value).is(i32_wrap_i64) && can_absorb(value)) {
    return input_as(value, 0, Shape::w);
  }
  return in_register(value);
}

// For a place in which register 31 means zero, and not the stack pointer.
Argument Selector::operand_or_zero(Value value) {
  return function_.constant_bits(value) == 0 ? zero_register(shape_of(node(value).type))
                                             : operand(value);
}

// For a float or vector type the bits must be zero.
Argument Selector::materialize(Type type, uint64_t bits) {
  return emit({.form = Form::constant, .immediate = bits}, type, {});
}

Argument Selector::literal(Type type, const VectorBits& bits) {
  if (bits == VectorBits{}) {
    return materialize(type, 0);
  }
  const Shape loaded = type == Type::v128 ? Shape::q : shape_of(type);
  return viewed(
      emit({.form = Form::literal, .result_shape = loaded, .immediate = position_of(bits)}, type,
           {}),
      shape_of(type));
}

std::optional<Selector::Modified> Selector::as_modified(Value value, Family family) const {
  if (node(value).op != Op::numeric || !can_absorb(value)) {
    return std::nullopt;
  }
  const Value source = input(value, 0);
  const unsigned width = bit_width(node(value).type);
  const std::optional<uint64_t> constant =
      function_.constant_bits(function_.operands(value).back());
  const uint64_t count = constant.value_or(0) % width;
  const auto only_if = [&](bool is_possible, Modifier modifier, uint64_t by = 0) {
    return is_possible ? std::optional{Modified{source, modifier, by}} : std::nullopt;
  };
  const bool shifts = constant.has_value();
  const bool extends = family == Family::arithmetic;

  switch (as_i32(node(value).opcode)) {
    case i32_shl:
      return only_if(shifts, Modifier::kLSL, count);
    case i32_shr_u:
      return only_if(shifts, Modifier::kLSR, count);
    case i32_shr_s:
      return only_if(shifts, Modifier::kASR, count);
    case i32_rotr:
      return only_if(shifts && !extends, Modifier::kROR, count);
    case i32_rotl:
      return only_if(shifts && !extends, Modifier::kROR, (width - count) % width);
    case i32_and:
      return constant == UINT8_MAX ? only_if(extends, Modifier::kUXTB)
                                   : only_if(extends && constant == UINT16_MAX, Modifier::kUXTH);
    case i32_extend8_s:
    case i64_extend8_s:
      return only_if(extends, Modifier::kSXTB);
    case i32_extend16_s:
    case i64_extend16_s:
      return only_if(extends, Modifier::kSXTH);
    case i64_extend32_s:
    case i64_extend_i32_s:
      return only_if(extends, Modifier::kSXTW);
    default:
      return std::nullopt;
  }
}

// `left` is not the zero register. This asmjit wants an operand that is extended to have its shape.
Argument Selector::combine(Mnemonic mnemonic, Shape result, const Argument& left, Value right,
                           Family family) {
  const std::optional<Modified> modified = as_modified(right, family);
  if (!modified) {
    return plain(mnemonic, result, {left, operand(right)});
  }
  return plain(mnemonic, result,
               {left,
                viewed(operand(modified->value), left.shape),
                {.kind = Argument::Kind::modifier,
                 .modifier = modified->modifier,
                 .number = static_cast<int64_t>(modified->count)}});
}

}  // namespace backstop::jit::arm64
