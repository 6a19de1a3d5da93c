#include "runtime/module/operand_stack.h"

#include <algorithm>

#include "runtime/module/limits.h"
#include "runtime/module/rejection.h"

namespace backstop::rt {

ValueType OperandStack::pop_reference() {
  const ValueType type = pop_any();
  if (type.is_bottom()) {
    return ValueType::reference(AbstractType::bottom, false);
  }
  if (!type.is_reference()) {
    reject_invalid("type mismatch: expected a reference but found {}", to_string(type));
  }
  return type;
}

void OperandStack::grow() {
  constexpr uint32_t first_capacity = 32;
  check_limit(height_ + 1, limits::operand_stack, "operands on the stack");
  capacity_ = std::clamp(2 * capacity_, first_capacity, limits::operand_stack);
  types_.resize(capacity_);
}

ValueType OperandStack::pop_subtype(ValueType expected) {
  if (height_ == floor_) {
    check_bottomless(expected);
    return {};
  }
  const ValueType type = types_[--height_];
  if (!is_subtype(type, expected)) {
    reject_invalid("type mismatch: expected {} but found {}", to_string(expected), to_string(type));
  }
  return type;
}

void OperandStack::check_bottomless(ValueType expected) const {
  if (!is_bottomless_) {
    reject_invalid("type mismatch: expected {} but the stack is empty",
                   expected.is_bottom() ? "an operand" : to_string(expected));
  }
}

void OperandStack::reject_leftovers() const {
  reject_invalid("type mismatch: the block leaves {} more on the stack than its type says",
                 height_ - floor_);
}

}  // namespace backstop::rt
