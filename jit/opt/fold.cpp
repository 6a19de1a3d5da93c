#include "jit/opt/fold.h"

#include <array>
#include <bit>
#include <optional>

#include "jit/ir/integer_ops.h"
#include "jit/ir/known_bits.h"
#include "jit/ir/operation.h"
#include "runtime/numeric/evaluate.h"

namespace backstop::jit::opt {
namespace {

using namespace ir;
using enum rt::Opcode;

bool is_box(const Node& node) {
  return node.op == Op::call_operation && node.immediate == raw(Operation::box_exception);
}

// Folds `left OP constant`, for an integer instruction of either width.
class ConstantOperand {
 public:
  ConstantOperand(Function& function, Value value, uint64_t constant)
      : function_(function),
        value_(value),
        left_(function.operand(value, 0)),
        type_(function.nodes[left_].type),
        constant_(constant) {}

  Value fold() {
    const rt::Opcode opcode = as_i32(function_.nodes[value_].opcode);
    const bool is_power_of_two = std::has_single_bit(constant_);
    switch (opcode) {
      case i32_sub:
        return rewrite(i32_add, left_, -constant_);
      case i32_add:
        if (const std::optional<uint64_t> inner = inner_constant(i32_add)) {
          return rewrite(i32_add, function_.operand(left_, 0), *inner + constant_);
        }
        return constant_ == 0 ? left_ : value_;
      case i32_xor:
        if (constant_ == 1 && is_comparison(function_.nodes[left_])) {
          return rewrite(i32_eq, left_, 0);
        }
        [[fallthrough]];
      case i32_or:
        return constant_ == 0 ? left_ : value_;
      case i32_and:
        if (constant_ == 0) {
          return function_.zero(type_);
        }
        return (possible_bits(function_, left_) & ~constant_) == 0 ? left_ : value_;
      case i32_mul:
        if (constant_ == 0) {
          return function_.zero(type_);
        }
        return is_power_of_two ? rewrite(i32_shl, left_, std::countr_zero(constant_)) : value_;
      case i32_div_u:
        return is_power_of_two ? rewrite(i32_shr_u, left_, std::countr_zero(constant_)) : value_;
      case i32_rem_u:
        return is_power_of_two ? rewrite(i32_and, left_, constant_ - 1) : value_;
      case i32_shl:
      case i32_shr_s:
      case i32_shr_u:
      case i32_rotl:
      case i32_rotr:
        return constant_ % bit_width(type_) == 0 ? left_ : value_;
      case i32_eq:
        return constant_ == 0 && is_box(function_.nodes[left_]) ? function_.zero(Type::i32)
                                                                : value_;
      case i32_ge_u:
        return possible_bits(function_, left_) < constant_ ? function_.zero(Type::i32) : value_;
      case i32_gt_u:
        return possible_bits(function_, left_) <= constant_ ? function_.zero(Type::i32) : value_;
      default:
        return value_;
    }
  }

 private:
  Value rewrite(rt::Opcode i32_opcode, Value left, uint64_t constant) {
    const Value right = function_.constant(type_, constant);
    function_.nodes[value_].opcode = with_type(i32_opcode, type_);
    function_.set_operands(value_, std::array{left, right});
    return fold_numeric(function_, value_);
  }

  std::optional<uint64_t> inner_constant(rt::Opcode i32_opcode) const {
    if (!function_.nodes[left_].is(with_type(i32_opcode, type_))) {
      return std::nullopt;
    }
    return function_.constant_bits(function_.operand(left_, 1));
  }

  Function& function_;
  Value value_;
  Value left_;
  Type type_;
  uint64_t constant_;
};

Value fold_unary(Function& function, Value value) {
  const Value operand = function.operand(value, 0);
  const Node& inner = function.nodes[operand];
  if (function.nodes[value].is(i32_wrap_i64) &&
      (inner.is(i64_extend_i32_u) || inner.is(i64_extend_i32_s))) {
    return function.operand(operand, 0);
  }
  return value;
}

}  // namespace

Value fold_numeric(Function& function, Value value) {
  const Node node = function.nodes[value];
  if (node.type == Type::v128) {
    return value;
  }
  const std::span<Value> operands = function.operands(value);
  const std::optional<uint64_t> left = function.constant_bits(operands.front());
  const std::optional<uint64_t> right = function.constant_bits(operands.back());
  if (left && right) {
    const std::optional<uint64_t> result = rt::evaluate_scalar(node.opcode, *left, *right);
    return result ? function.constant(node.type, *result) : value;
  }
  if (operands.size() == 1) {
    return fold_unary(function, value);
  }

  const Type type = function.nodes[operands.front()].type;
  if (!is_integer(type)) {
    return value;
  }
  if (right) {
    return ConstantOperand{function, value, *right}.fold();
  }
  const std::optional<rt::Opcode> exchanged = commuted(as_i32(node.opcode));
  if (left && exchanged) {
    std::swap(operands.front(), operands.back());
    function.nodes[value].opcode = with_type(*exchanged, type);
    return ConstantOperand{function, value, *left}.fold();
  }
  return value;
}

}  // namespace backstop::jit::opt
