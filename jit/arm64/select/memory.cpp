// Loads, stores and atomic accesses. Two accesses to a guest's memory never become one ldp or stp:
// a fault must say which of them traps, and must come after the first has had its effect.

#include <algorithm>
#include <bit>

#include "jit/arm64/select/selector.h"

namespace backstop::jit::arm64 {

using namespace ir;
using enum rt::Opcode;

namespace {

constexpr BySize signed_loads{Inst::kIdLdrsb, Inst::kIdLdrsh, Inst::kIdLdrsw};
constexpr BySize stores{Inst::kIdStrb, Inst::kIdStrh, Inst::kIdStr};
constexpr BySize atomic_loads{Inst::kIdLdarb, Inst::kIdLdarh, Inst::kIdLdar};
constexpr BySize atomic_stores{Inst::kIdStlrb, Inst::kIdStlrh, Inst::kIdStlr};

// Of a vector register, for an access of `size` bytes.
constexpr Shape scalar_shape(uint8_t size) {
  return static_cast<Shape>(raw(Shape::b) + std::countr_zero(size));
}

}  // namespace

Argument Selector::select_load(Value value) {
  const Node& load = node(value);
  if (!is_integer(load.type)) {
    return select_vector_load(value);
  }
  const Argument address = address_of(value);
  if (rt::info(load.opcode).name.ends_with("_s")) {
    return plain(signed_loads.of(address.size), shape_of(load.type), {address});
  }
  return plain(unsigned_loads.of(address.size), general_shape(address.size), {address});
}

// A load of less than a vector clears the rest.
Argument Selector::select_vector_load(Value value) {
  const Argument address = address_of(value);
  const Argument loaded = plain(Inst::kIdLdr_v, scalar_shape(address.size), {address});
  const auto extended = [&](Mnemonic mnemonic, Shape lanes) {
    return plain(mnemonic, lanes, {viewed(loaded, low_half(narrower(lanes)))});
  };
  switch (node(value).opcode) {
    case v128_load8x8_s:
      return extended(Inst::kIdSxtl_v, Shape::h8);
    case v128_load8x8_u:
      return extended(Inst::kIdUxtl_v, Shape::h8);
    case v128_load16x4_s:
      return extended(Inst::kIdSxtl_v, Shape::s4);
    case v128_load16x4_u:
      return extended(Inst::kIdUxtl_v, Shape::s4);
    case v128_load32x2_s:
      return extended(Inst::kIdSxtl_v, Shape::d2);
    case v128_load32x2_u:
      return extended(Inst::kIdUxtl_v, Shape::d2);
    case v128_load8_splat:
    case v128_load16_splat:
    case v128_load32_splat:
    case v128_load64_splat: {
      const Shape lanes = lanes_of(std::countr_zero(address.size));
      return plain(Inst::kIdDup_v, lanes, {viewed(loaded, lanes, 0)});
    }
    default:
      return loaded;
  }
}

void Selector::select_store(Value value) {
  const Value stored = input(value, 2);
  const Argument address = address_of(value);
  const bool is_general = is_integer(node(stored).type) || function_.constant_bits(stored) == 0;
  const Argument source = is_general ? viewed(operand_or_zero(stored), general_shape(address.size))
                                     : input_as(value, 2, scalar_shape(address.size));
  emit({.form = std::ranges::binary_search(may_tear_, value) ? Form::probed_store : Form::plain,
        .mnemonic = is_general ? stores.of(address.size) : Inst::kIdStr_v},
       Type::none, std::array{source, address});
}

// See jit/arm64/emitter_atomics.cpp for the order that these keep.
Argument Selector::select_atomic(Value value) {
  const rt::OpcodeInfo& access = rt::info(node(value).opcode);
  const Shape shape = general_shape(access.access_size);
  Argument pointer = address_of(value);
  pointer.kind = Argument::Kind::pointer;
  if (access.atomic == rt::Atomic::load) {
    return plain(atomic_loads.of(pointer.size), shape, {pointer});
  }
  if (access.atomic == rt::Atomic::store) {
    return plain(atomic_stores.of(pointer.size), Shape::none, {input_as(value, 2, shape), pointer});
  }

  List<Argument> arguments{pointer, input_as(value, 2, shape)};
  if (access.atomic == rt::Atomic::compare_exchange) {
    if (pointer.size < sizeof(uint32_t)) {
      const Mnemonic wrap = pointer.size == sizeof(uint8_t) ? Inst::kIdUxtb : Inst::kIdUxth;
      arguments.back() = plain(wrap, shape, {arguments.back()});
    }
    arguments.push_back(input_as(value, 3, shape));
  }
  return emit({.form = Form::atomic, .immediate = raw(access.atomic)}, type_of(shape), arguments);
}

}  // namespace backstop::jit::arm64
