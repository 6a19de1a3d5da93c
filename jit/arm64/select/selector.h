// Instruction selection (jit/backend/selector_base.h) for ARMv8.0 with NEON. The members are
// defined in this folder, a file for each family of nodes.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

#include "jit/arm64/instructions.h"
#include "jit/arm64/select/torn_stores.h"
#include "jit/backend/selector_base.h"

namespace backstop::jit::arm64 {

inline Argument immediate(uint64_t number) {
  return {.kind = Argument::Kind::immediate, .number = static_cast<int64_t>(number)};
}
inline Argument when(Condition condition) {
  return {.kind = Argument::Kind::condition, .number = raw(condition)};
}
inline Argument zero_register(Shape shape) {
  return {.kind = Argument::Kind::zero, .shape = shape};
}
inline Argument viewed(Argument argument, Shape shape, uint8_t lane = no_lane) {
  argument.shape = shape;
  argument.lane = lane;
  return argument;
}

inline bool is_logical_immediate(uint64_t bits, ir::Type type) {
  return a64::Utils::isLogicalImm(bits, bit_width(type));
}

// The two parts of an instruction's name, such as "i16x8" and "min_s". Most vector instructions
// differ from their relatives only in the first.
struct Name {
  explicit Name(rt::Opcode opcode);

  Shape shape = Shape::b16;
  bool is_float = false;
  std::string_view operation;
};

class Selector : public backend::SelectorBase<Selector, Processor> {
 public:
  using SelectorBase::SelectorBase;

 private:
  friend SelectorBase;

  using Arguments = std::initializer_list<Argument>;

  // Logical instructions can rotate their last operand, and arithmetic ones can extend it.
  enum class Family : uint8_t { arithmetic, logical };

  // An operand that an instruction shifts or extends on its way in.
  struct Modified {
    Value value;
    Modifier modifier;
    uint64_t count = 0;
  };

  // A condition that is ready for a branch.
  struct Test {
    Condition condition;
    Tests tests = Tests::flags;
    Argument value{};
    uint8_t bit = 0;
  };

  // selector.cpp
  Argument select_numeric(Value value);
  Argument emit(Instruction instruction, Type result, std::span<const Argument> arguments,
                regalloc::Instruction effects = {});
  Argument plain(Mnemonic mnemonic, Shape result, Arguments arguments);
  Argument accumulate(Mnemonic mnemonic, Shape result, Arguments arguments, uint8_t lane = no_lane);

  // arguments.cpp
  Argument in_register(Value value);
  Argument operand(Value value);
  Argument operand_or_zero(Value value);
  Argument input_as(Value value, uint32_t position, Shape shape) {
    return viewed(in_register(input(value, position)), shape);
  }
  Argument any_operand(Value value) { return immediate_or_anywhere(value); }
  Argument as_index(Value value) { return viewed(in_register(value), Shape::x); }
  Argument materialize(Type type, uint64_t bits);
  Argument literal(Type type, const ir::VectorBits& bits);
  std::optional<Modified> as_modified(Value value, Family family) const;
  Argument combine(Mnemonic mnemonic, Shape result, const Argument& left, Value right,
                   Family family);

  // memory.cpp
  Argument select_load(Value value);
  Argument select_vector_load(Value value);
  void select_store(Value value);
  Argument select_atomic(Value value);

  // conditions.cpp
  static bool sets_flags(const ir::Node& node);
  Test select_test(Value condition, unsigned depth = 0);
  Test test_comparison(Value comparison);
  std::optional<Test> test_bits(Value value);
  std::optional<Test> test_chain(Value value, unsigned depth);
  Test test_vector(Value test);
  Condition compare_integers(Value comparison);
  Condition compare_floats(Value comparison);
  Condition set_flags(const Test& test);
  void emit_conditional(Instruction instruction, Value condition,
                        std::span<const Argument> arguments);
  Argument select_choice(Value value);

  // integers.cpp
  std::optional<Argument> select_integer(Value value);
  std::optional<uint64_t> constant_step(Value value, rt::Opcode i32_opcode) const;
  std::optional<Argument> add_constant(Value value, uint64_t addend);
  Argument select_add(Value value);
  Argument select_subtract(Value value);
  Argument select_multiply(Value value);
  Argument select_logical(Value value, Mnemonic mnemonic, Mnemonic with_inverse);
  Argument select_and(Value value);
  Argument select_shift(Value value, Mnemonic mnemonic);
  Argument select_division(Value value, Mnemonic mnemonic, bool wants_remainder);
  Argument select_population_count(Value value);
  Argument select_high_product(Value value);

  // conversions.cpp
  std::optional<Argument> select_conversion(Value value);

  // vectors.cpp
  Argument select_vector(Value value);
  std::optional<Argument> select_lanewise(Value value, const Name& name);
  std::optional<Argument> select_resizing(Value value, const Name& name);
  std::optional<Argument> select_vector_shift(Value value, const Name& name);
  std::optional<Argument> select_float_sequence(Value value, const Name& name);
  Argument select_integer_sequence(Value value);
  Argument dot_signed_by_unsigned(Value value);

  // lanes.cpp
  std::optional<Argument> select_lanes(Value value, const Name& name);
  Argument select_bitmask(Value value, Shape shape);
  Argument select_shuffle(Value value);

  List<Value> may_tear_ = find_stores_that_may_tear(function_);
};

}  // namespace backstop::jit::arm64
