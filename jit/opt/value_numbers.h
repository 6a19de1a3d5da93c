// Finds which values are certain to be equal, and what earlier branches say about them.
//
// The *number* of a value is the first value found equal to it, whose definition dominates its own.
// Nodes must be shown in block order. The table forgets on a collision, which only loses a chance.
#pragma once

#include <optional>

#include "jit/ir/dominators.h"

namespace backstop::jit::opt {

class ValueNumbers {
 public:
  ValueNumbers(const ir::Function& function, const ir::Dominators& dominators);

  ir::Value of(ir::Value value) const {
    const bool has_older = facts_.contains(value) && facts_[value].number != ir::no_value;
    return has_older ? facts_[value].number : value;
  }
  bool are_equal(ir::Value first, ir::Value second) const;

  // For a node whose result depends on nothing but its operands.
  void add(ir::Value value, ir::BlockId block);
  void equate(ir::Value value, ir::Value older) { facts_[value].number = of(older); }

  // From here on, in `block` and the blocks that it dominates.
  void assume(ir::Value condition, bool holds, ir::BlockId block);
  std::optional<bool> decide(ir::Value condition, ir::BlockId block) const;

 private:
  struct Facts {
    ir::Value number = ir::no_value;
    ir::BlockId block = ir::no_block;
    // The latest blocks in which it was found to be zero, and not to be.
    std::array<ir::BlockId, 2> assumed_in{ir::no_block, ir::no_block};
  };

  // A condition holds if `value` is not zero, or else if it is.
  struct Test {
    ir::Value value;
    bool is_negated;
  };

  Test test_of(ir::Value condition) const;
  size_t slot_of(ir::Value value) const;
  bool computes_the_same(ir::Value first, ir::Value second) const;

  const ir::Function& function_;
  const ir::Dominators& dominators_;
  IndexList<ir::Value, Facts> facts_;
  List<ir::Value> table_;
};

}  // namespace backstop::jit::opt
