// Loads, stores and atomic accesses.

#include <climits>
#include <utility>

#include "jit/x64/select/selector.h"

namespace backstop::jit::x64 {

using namespace ir;
using enum rt::Opcode;

namespace {

Mnemonic access_mnemonic(rt::Opcode opcode) {
  switch (opcode) {
    case i32_load8_s:
    case i32_load16_s:
    case i64_load8_s:
    case i64_load16_s:
      return Inst::kIdMovsx;
    case i32_load8_u:
    case i32_load16_u:
    case i64_load8_u:
    case i64_load16_u:
      return Inst::kIdMovzx;
    case i64_load32_s:
      return Inst::kIdMovsxd;
    case f32_load:
    case f32_store:
    case v128_load32_zero:
      return Inst::kIdVmovss;
    case f64_load:
    case f64_store:
    case v128_load64_zero:
      return Inst::kIdVmovsd;
    case v128_load:
    case v128_store:
      return Inst::kIdVmovups;
    case v128_load8x8_s:
      return Inst::kIdVpmovsxbw;
    case v128_load8x8_u:
      return Inst::kIdVpmovzxbw;
    case v128_load16x4_s:
      return Inst::kIdVpmovsxwd;
    case v128_load16x4_u:
      return Inst::kIdVpmovzxwd;
    case v128_load32x2_s:
      return Inst::kIdVpmovsxdq;
    case v128_load32x2_u:
      return Inst::kIdVpmovzxdq;
    case v128_load8_splat:
      return Inst::kIdVpbroadcastb;
    case v128_load16_splat:
      return Inst::kIdVpbroadcastw;
    case v128_load32_splat:
      return Inst::kIdVbroadcastss;
    case v128_load64_splat:
      return Inst::kIdVmovddup;
    default:
      return Inst::kIdMov;
  }
}

Mnemonic update_mnemonic(const Node& node) {
  switch (node.op == Op::numeric ? as_i32(node.opcode) : nop) {
    case i32_add:
      return Inst::kIdAdd;
    case i32_sub:
      return Inst::kIdSub;
    case i32_and:
      return Inst::kIdAnd;
    case i32_or:
      return Inst::kIdOr;
    case i32_xor:
      return Inst::kIdXor;
    default:
      return Inst::kIdNone;
  }
}

Mnemonic combining_mnemonic(rt::Atomic what) {
  switch (what) {
    case rt::Atomic::add:
      return Inst::kIdAdd;
    case rt::Atomic::sub:
      return Inst::kIdSub;
    case rt::Atomic::and_:
      return Inst::kIdAnd;
    case rt::Atomic::or_:
      return Inst::kIdOr;
    case rt::Atomic::xor_:
      return Inst::kIdXor;
    default:
      return Inst::kIdNone;
  }
}

// The low `size` bytes of a constant, as an immediate of that size.
Argument narrowed(int64_t number, uint8_t size) {
  const int unused_bits = (static_cast<int>(sizeof(number)) - size) * CHAR_BIT;
  return immediate(number << unused_bits >> unused_bits);
}

}  // namespace

Argument Selector::select_load(Value value) {
  const Node& load = node(value);
  const Mnemonic mnemonic = access_mnemonic(load.opcode);
  const bool clears_high_half = mnemonic == Inst::kIdMovzx || load.opcode == i64_load32_u;
  return plain(mnemonic, clears_high_half ? Type::i32 : load.type, {address_of(value)});
}

void Selector::select_store(Value value) {
  if (select_update(value)) {
    return;
  }
  Value stored = input(value, 2);
  const Argument address = address_of(value);
  const std::optional<uint64_t> bits = function_.constant_bits(stored);
  if (bits &&
      (address.size < sizeof(uint64_t) || std::in_range<int32_t>(static_cast<int64_t>(*bits)))) {
    plain(Inst::kIdMov, Type::none, {address, narrowed(static_cast<int64_t>(*bits), address.size)});
    return;
  }
  if (node(stored).is(i32_wrap_i64) && can_absorb(stored)) {
    stored = input(stored, 0);
  }
  plain(access_mnemonic(node(value).opcode), Type::none,
        {address, resized(in_register(stored), address.size)});
}

// `*address = *address OP operand` in one instruction.
bool Selector::select_update(Value store) {
  const Value result = input(store, 2);
  const Mnemonic mnemonic = update_mnemonic(node(result));
  if (mnemonic == Inst::kIdNone || !can_absorb(result)) {
    return false;
  }
  const uint8_t size = rt::info(node(store).opcode).access_size;
  const auto is_same_place = [&](Value load) {
    if (!can_absorb_load(load) || rt::info(node(load).opcode).access_size != size) {
      return false;
    }
    const std::optional<uint64_t> index = function_.constant_bits(input(load, 1));
    return input(load, 0) == input(store, 0) && node(load).immediate == node(store).immediate &&
           node(load).shift == node(store).shift &&
           (input(load, 1) == input(store, 1) ||
            (index && index == function_.constant_bits(input(store, 1))));
  };

  Value load = input(result, 0);
  Value operand = input(result, 1);
  if (!is_same_place(load) && mnemonic != Inst::kIdSub) {
    std::swap(load, operand);
  }
  if (!is_same_place(load)) {
    return false;
  }
  const std::optional<int32_t> constant = small_constant(operand);
  plain(mnemonic, Type::none,
        {absorb_load(load),
         constant ? narrowed(*constant, size) : resized(in_register(operand), size)});
  return true;
}

// On x86-64 a plain load is sequentially consistent, given that every atomic write is locked.
Argument Selector::select_atomic(Value value) {
  const rt::OpcodeInfo& access = rt::info(node(value).opcode);
  List<Argument> arguments{address_of(value)};
  if (access.atomic == rt::Atomic::load) {
    return plain(access.access_size < sizeof(uint32_t) ? Inst::kIdMovzx : Inst::kIdMov,
                 access.access_size == sizeof(uint64_t) ? Type::i64 : Type::i32,
                 {arguments.front()});
  }
  for (uint32_t position = 1; position < access.param_count; ++position) {
    arguments.push_back(resized(in_register(input(value, position + 1)), access.access_size));
  }
  const bool is_used = is_wanted(value);
  return emit({.form = Form::atomic,
               .mnemonic = combining_mnemonic(access.atomic),
               .immediate = raw(access.atomic)},
              is_used ? node(value).type : Type::none, arguments, {.clobbers = bit(reg::rax)});
}

}  // namespace backstop::jit::x64
