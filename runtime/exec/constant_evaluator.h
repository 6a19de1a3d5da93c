// Evaluates the constant expressions of an instance that is being initialised.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/store/heap.h"
#include "runtime/store/instance.h"

namespace backstop::rt {

class ConstantEvaluator {
 public:
  using Value = std::array<Slot, max_slots_per_value>;

  explicit ConstantEvaluator(Instance& instance);

  // Nothing if the heap is full. The objects that it makes are kept alive until the next call.
  std::optional<Value> evaluate(const ConstantExpression& expression);

 private:
  // These give false if the heap is full.
  bool execute(const ConstantInstruction& instruction);
  bool make_object(const ConstantInstruction& instruction);
  Object* make_struct(const DefinedType& type);
  Array* make_filled_array(const DefinedType& type);
  Array* make_fixed_array(const DefinedType& type, uint32_t length);

  template <typename Integer, typename Operation>
  void apply(Operation operation);
  void push(Reference reference) { stack_.push_back({raw(reference), 0}); }
  Value pop();

  Instance& instance_;
  Heap& heap_;
  std::vector<Value> stack_;
  std::vector<Root> roots_;
};

}  // namespace backstop::rt
