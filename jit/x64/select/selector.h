// Instruction selection (jit/backend/selector_base.h) for x86-64-v3: AVX2, FMA, BMI1, BMI2 and
// LZCNT. The members are defined in this folder, a file for each family of nodes.
#pragma once

#include <array>
#include <bit>
#include <initializer_list>
#include <optional>
#include <span>
#include <utility>

#include "jit/backend/selector_base.h"
#include "jit/x64/instructions.h"

namespace backstop::jit::x64 {

using backend::largest_address_shift;

inline constexpr std::array<uint8_t, 6> type_sizes{0, 4, 8, 4, 8, 16};

constexpr uint8_t size_of(ir::Type type) {
  return type_sizes[raw(type)];
}

inline Argument immediate(int64_t number) {
  return {.kind = Argument::Kind::immediate, .number = number};
}

inline Argument resized(Argument argument, uint8_t size) {
  argument.size = size;
  return argument;
}

// The predicates of vcmpps, and the modes of vroundps with inexact results allowed.
enum FloatPredicate : uint8_t {
  equal = 0,
  less = 1,
  less_or_equal = 2,
  unordered = 3,
  not_equal = 4,
  greater_or_equal = 13,
  greater = 14,
};
enum Rounding : uint8_t { to_nearest = 8, down = 9, up = 10, toward_zero = 11 };

class Selector : public backend::SelectorBase<Selector, Processor> {
 public:
  using SelectorBase::SelectorBase;

 private:
  friend SelectorBase;

  using Arguments = std::initializer_list<Argument>;

  // The instructions that differ between the four shapes of float.
  struct FloatShape {
    Type type;
    Mnemonic add;
    Mnemonic min;
    Mnemonic max;
    Mnemonic compare;
  };

  std::optional<int32_t> small_constant(Value value) const {
    const std::optional<uint64_t> bits = function_.constant_bits(value);
    if (!bits || !is_integer(node(value).type)) {
      return std::nullopt;
    }
    const int64_t number = ir::sign_extended(node(value).type, *bits);
    return std::in_range<int32_t>(number) ? std::optional{static_cast<int32_t>(number)}
                                          : std::nullopt;
  }

  // selector.cpp
  Argument select_numeric(Value value);
  Argument emit(const Instruction& instruction, Type result, std::span<const Argument> arguments,
                regalloc::Instruction effects = {});
  Argument emit(Form form, Mnemonic mnemonic, Type result, Arguments arguments) {
    return emit({.form = form, .mnemonic = mnemonic}, result, arguments);
  }
  Argument plain(Mnemonic mnemonic, Type result, Arguments arguments) {
    return emit(Form::plain, mnemonic, result, arguments);
  }
  Argument vector(Mnemonic mnemonic, Arguments arguments) {
    return plain(mnemonic, Type::v128, arguments);
  }

  // arguments.cpp
  Argument absorb_load(Value load);
  Argument in_register(Value value) {
    return {.size = size_of(node(value).type), .base = register_of(value)};
  }
  VirtualRegister register_of(Value value);
  VirtualRegister make_afresh(Value value);
  Argument load_pooled(const Argument& argument, Type type);
  Argument as_index(Value value) { return resized(in_register(value), sizeof(uint64_t)); }
  Argument register_or_memory(Value value);
  Argument any_operand(Value value);
  Argument materialize(Type type, uint64_t bits);
  Argument pooled(ir::VectorBits bits, uint8_t size = size_of(Type::v128));
  Argument zero_vector() { return materialize(Type::v128, 0); }
  template <typename Lane>
  Argument splat(Lane lane) {
    std::array<Lane, sizeof(ir::VectorBits) / sizeof(Lane)> lanes{};
    lanes.fill(lane);
    return pooled(std::bit_cast<ir::VectorBits>(lanes));
  }

  // memory.cpp
  Argument select_load(Value value);
  void select_store(Value value);
  bool select_update(Value store);
  Argument select_atomic(Value value);

  // conditions.cpp
  Condition set_flags(Value condition);
  Condition compare(Value comparison, bool is_only_use);
  Condition compare_integers(Value comparison, bool is_only_use);
  Condition compare_with_zero(Value value, bool may_absorb);
  std::optional<uint64_t> constant_shift(Value value) const;
  void test_bits(Value value, int32_t mask);
  void test_common_bits(Value left, Value right);
  Condition compare_floats(Value comparison, bool is_only_use);
  Condition test_vector(Value test);
  Argument select_choice(Value value);
  void emit_conditional(Instruction instruction, Value condition,
                        std::span<const Argument> arguments);
  static bool sets_flags(const ir::Node& node);
  Argument choose(Condition condition, Type type, const Argument& if_true,
                  const Argument& if_false);

  // integers.cpp
  std::optional<Argument> select_integer(Value value);
  std::optional<std::pair<Value, Value>> as_carry(Value value) const;
  std::optional<Argument> select_with_carry(Value value, Value other, Value carry);
  Argument select_add(Value value);
  Argument select_and(Value value);
  Argument select_multiply(Value value);
  Argument select_shift(Value value, Mnemonic by_constant, Mnemonic by_register);
  Argument select_rotate(Value value, bool is_left);
  Argument commutative(Value value, Mnemonic mnemonic);
  Argument shifted(Mnemonic mnemonic, Type type, const Argument& argument, int64_t count) {
    return emit(Form::destructive, mnemonic, type, {argument, immediate(count)});
  }

  // division.cpp
  Argument select_division(Value value, bool is_signed, bool wants_remainder);
  Argument select_high_product(Value value);
  Argument widening(Mnemonic mnemonic, Register result, Argument left, const Argument& right);
  Argument unsigned_quotient(Type type, const Argument& dividend, uint64_t divisor);
  Argument signed_quotient(Type type, const Argument& dividend, uint64_t divisor);
  Argument high_product(Type type, const Argument& left, uint64_t right, int64_t shift);

  // floats.cpp
  std::optional<Argument> select_float(Value value);
  std::optional<Argument> select_conversion(Value value);
  Argument select_extreme(Value value, const FloatShape& shape, bool is_minimum);
  Argument sign_mask(Type lane, bool is_inverted);
  Argument truncate_unsigned(Value value);
  Argument convert_unsigned(Value value, Mnemonic convert);

  // vectors.cpp
  Argument select_vector(Value value);
  std::optional<Argument> select_vector_comparison(Value value);
  std::optional<Argument> select_vector_shift(Value value);
  std::optional<Argument> select_vector_widening(Value value);
  std::optional<Argument> select_vector_conversion(Value value);
  Argument select_vector_sequence(Value value);

  // lanes.cpp
  std::optional<Argument> select_lanes(Value value);
  Argument select_shuffle(Value value);
};

}  // namespace backstop::jit::x64
