// Constants and numeric instructions. The conditions on which they trap become nodes of their own,
// which fold away for constant operands.

#include <array>
#include <bit>
#include <cmath>

#include "jit/ir/integer_ops.h"
#include "jit/ir/translate/translator.h"

namespace backstop::jit::ir {
namespace {

using enum rt::Opcode;

struct Truncation {
  rt::Opcode trapping;
  rt::Opcode saturating;
  bool is_signed;
};

constexpr std::array<Truncation, 8> truncations{{
    {i32_trunc_f32_s, i32_trunc_sat_f32_s, true},
    {i32_trunc_f32_u, i32_trunc_sat_f32_u, false},
    {i32_trunc_f64_s, i32_trunc_sat_f64_s, true},
    {i32_trunc_f64_u, i32_trunc_sat_f64_u, false},
    {i64_trunc_f32_s, i64_trunc_sat_f32_s, true},
    {i64_trunc_f32_u, i64_trunc_sat_f32_u, false},
    {i64_trunc_f64_s, i64_trunc_sat_f64_s, true},
    {i64_trunc_f64_u, i64_trunc_sat_f64_u, false},
}};

}  // namespace

void Translator::numeric(const Instruction& instruction) {
  const rt::Opcode opcode = instruction.opcode;
  const rt::OpcodeInfo& info = rt::info(opcode);
  if (info.param_count == 0) {
    push(opcode == v128_const ? builder_.function().vector_constant(instruction.bits)
                              : builder_.constant(type_of(*info.result), instruction.bits[0]));
    return;
  }

  std::array<Value, 3> operands{};
  size_t count = info.param_count;
  for (size_t position = count; position-- > 0;) {
    operands[position] = pop();
  }
  if (opcode == i8x16_shuffle) {
    operands[count++] = builder_.function().vector_constant(instruction.bits);
  }

  if (info.effects == rt::Effects::may_trap) {
    push(count == 1 ? truncate(opcode, operands[0]) : divide(opcode, operands[0], operands[1]));
  } else if (as_i32(opcode) == i32_eqz) {
    push(builder_.is_zero(operands[0]));
  } else {
    const bool has_lane = info.immediates == rt::Immediates::lane;
    push(builder_.numeric(opcode, {operands.data(), count}, has_lane ? instruction.lane : 0));
  }
}

Value Translator::divide(rt::Opcode opcode, Value dividend, Value divisor) {
  const Type type = builder_.type(divisor);
  builder_.trap_if(builder_.is_zero(divisor), rt::TrapKind::integer_divide_by_zero);
  if (as_i32(opcode) == i32_div_s) {
    const Value is_minus_one = builder_.integer(i32_eq, divisor, all_ones(type));
    const Value is_least = builder_.integer(i32_eq, dividend, sign_bit(type));
    builder_.trap_if(builder_.integer(i32_and, is_least, is_minus_one),
                     rt::TrapKind::integer_overflow);
  } else if (as_i32(opcode) == i32_rem_s) {
    // The remainder is the same for 1 as for -1, with which the quotient could overflow.
    const Value is_minus_one = builder_.integer(i32_eq, divisor, all_ones(type));
    divisor = builder_.select(is_minus_one, builder_.constant(type, 1), divisor);
  }
  return builder_.numeric(opcode, {dividend, divisor});
}

Value Translator::truncate(rt::Opcode opcode, Value operand) {
  const Truncation& truncation =
      *std::find_if(truncations.begin(), truncations.end(),
                    [&](const Truncation& row) { return row.trapping == opcode; });
  const Value wide =
      builder_.type(operand) == Type::f32 ? builder_.numeric(f64_promote_f32, {operand}) : operand;
  builder_.trap_if(builder_.numeric(f64_ne, {wide, wide}),
                   rt::TrapKind::invalid_conversion_to_integer);

  const auto bits = static_cast<int>(bit_width(type_of(*rt::info(opcode).result)));
  const double beyond = std::ldexp(1.0, truncation.is_signed ? bits - 1 : bits);
  const double least = truncation.is_signed ? -beyond : 0.0;
  const Value whole = builder_.numeric(f64_trunc, {wide});
  for (const auto& [comparison, bound] : {std::pair{f64_lt, least}, std::pair{f64_ge, beyond}}) {
    const Value limit = builder_.constant(Type::f64, std::bit_cast<uint64_t>(bound));
    builder_.trap_if(builder_.numeric(comparison, {whole, limit}), rt::TrapKind::integer_overflow);
  }
  return builder_.numeric(truncation.saturating, {operand});
}

// The carry is a comparison, which a processor's selector may turn back into a flag.
void Translator::add_wide(bool is_sum) {
  const Values halves = pop(4);
  const rt::Opcode opcode = is_sum ? i64_add : i64_sub;
  const Value low = builder_.numeric(opcode, {halves[0], halves[2]});
  const Value carry = is_sum ? builder_.numeric(i64_lt_u, {low, halves[0]})
                             : builder_.numeric(i64_lt_u, {halves[0], halves[2]});
  push(low);
  push(builder_.numeric(opcode,
                        {builder_.numeric(opcode, {halves[1], halves[3]}), builder_.widen(carry)}));
}

void Translator::multiply_wide(bool is_signed) {
  const Values factors = pop(2);
  push(builder_.numeric(i64_mul, {factors[0], factors[1]}));
  push(builder_.append(
      {.op = Op::high_product, .type = Type::i64, .immediate = is_signed ? 1U : 0U}, factors));
}

}  // namespace backstop::jit::ir
