#include "runtime/exec/constant_evaluator.h"

#include <algorithm>
#include <cstring>
#include <functional>

#include "runtime/exec/operations.h"
#include "runtime/store/fields.h"
#include "runtime/store/store.h"

namespace backstop::rt {

ConstantEvaluator::ConstantEvaluator(Instance& instance)
    : instance_(instance), heap_(instance.context->store->heap()) {}

std::optional<ConstantEvaluator::Value> ConstantEvaluator::evaluate(
    const ConstantExpression& expression) {
  stack_.clear();
  roots_.clear();
  for (const ConstantInstruction& instruction : expression) {
    if (!execute(instruction)) {
      return std::nullopt;
    }
  }
  return pop();
}

ConstantEvaluator::Value ConstantEvaluator::pop() {
  const Value value = stack_.back();
  stack_.pop_back();
  return value;
}

template <typename Integer, typename Operation>
void ConstantEvaluator::apply(Operation operation) {
  const Slot right = pop().front();
  Slot& left = stack_.back().front();
  left = static_cast<Integer>(operation(left, right));
}

bool ConstantEvaluator::execute(const ConstantInstruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::i32_const:
    case Opcode::i64_const:
    case Opcode::f32_const:
    case Opcode::f64_const:
    case Opcode::v128_const:
      stack_.push_back(instruction.bits);
      return true;
    case Opcode::global_get: {
      const GlobalInstance& global = instance_.global(GlobalIndex{instruction.index});
      std::copy_n(global.value, max_slots_per_value, stack_.emplace_back().begin());
      return true;
    }
    case Opcode::i32_add:
      apply<uint32_t>(std::plus{});
      return true;
    case Opcode::i32_sub:
      apply<uint32_t>(std::minus{});
      return true;
    case Opcode::i32_mul:
      apply<uint32_t>(std::multiplies{});
      return true;
    case Opcode::i64_add:
      apply<uint64_t>(std::plus{});
      return true;
    case Opcode::i64_sub:
      apply<uint64_t>(std::minus{});
      return true;
    case Opcode::i64_mul:
      apply<uint64_t>(std::multiplies{});
      return true;
    case Opcode::ref_null:
      push(null_reference);
      return true;
    case Opcode::ref_func:
      push(reference_to(&instance_.function(FunctionIndex{instruction.index})));
      return true;
    case Opcode::ref_i31:
      push(make_i31(static_cast<uint32_t>(pop().front())));
      return true;
    case Opcode::struct_new:
    case Opcode::struct_new_default:
    case Opcode::array_new:
    case Opcode::array_new_default:
    case Opcode::array_new_fixed:
      return make_object(instruction);
    default:
      // The conversions between `any` and `extern` change nothing.
      return true;
  }
}

bool ConstantEvaluator::make_object(const ConstantInstruction& instruction) {
  const DefinedType& type = *instance_.module->types[TypeIndex{instruction.index}];
  const void* object = nullptr;
  switch (instruction.opcode) {
    case Opcode::struct_new:
      object = make_struct(type);
      break;
    case Opcode::struct_new_default:
      object = heap_.new_struct(type);
      break;
    case Opcode::array_new:
      object = make_filled_array(type);
      break;
    case Opcode::array_new_default:
      object = heap_.new_array(type, static_cast<uint32_t>(pop().front()));
      break;
    default:
      object = make_fixed_array(type, static_cast<uint32_t>(instruction.bits.front()));
      break;
  }
  roots_.push_back(heap_.root(reference_to(object)));
  push(reference_to(object));
  return object != nullptr;
}

Object* ConstantEvaluator::make_struct(const DefinedType& type) {
  Object* const object = heap_.new_struct(type);
  if (object != nullptr) {
    for (auto field = type.fields.rbegin(); field != type.fields.rend(); ++field) {
      std::memcpy(field_address(*object, *field), pop().data(), field->size);
    }
  }
  return object;
}

Array* ConstantEvaluator::make_filled_array(const DefinedType& type) {
  const auto length = static_cast<uint32_t>(pop().front());
  const auto [low, high] = pop();
  Array* const array = heap_.new_array(type, length);
  if (array != nullptr) {
    operations::array_fill(instance_, reference_to(array), 0, length, low, high);
  }
  return array;
}

Array* ConstantEvaluator::make_fixed_array(const DefinedType& type, uint32_t length) {
  Array* const array = heap_.new_array(type, length);
  if (array != nullptr) {
    for (uint32_t index = length; index-- > 0;) {
      std::memcpy(element_address(*array, index), pop().data(), element_type(*array).size);
    }
  }
  return array;
}

}  // namespace backstop::rt
