// What a selector knows about the nodes of a function, whatever the processor.
//
// The function is walked backwards, so a node is met after all its uses. A use may *absorb* a node
// into its own instruction, as a memory operand, an address or a comparison; a node that no use
// has asked for in a register then produces nothing.
#pragma once

#include <cstdint>

#include "jit/ir/integer_ops.h"
#include "jit/regalloc/machine_function.h"

namespace backstop::jit::backend {

inline constexpr uint8_t largest_address_shift = 3;

class IrWalk {
 protected:
  using Value = ir::Value;
  using Type = ir::Type;

  struct Facts {
    uint32_t uses = 0;
    ir::BlockId block = ir::no_block;
    // Equal for a load and a later node if nothing between them writes memory or can trap.
    uint32_t epoch = 0;
    regalloc::VirtualRegister result = regalloc::no_virtual_register;
    bool is_absorbed = false;
  };

  // What an access adds to its base: (index << shift) + displacement.
  struct Offset {
    Value index;  // Or no_value.
    uint8_t shift;
    int64_t displacement;  // From 0 to INT32_MAX.
  };

  // A condition without the comparisons with zero around it.
  struct Tested {
    Value value;
    bool is_negated = false;
    bool may_absorb = true;
  };

  explicit IrWalk(const ir::Function& function);

  const ir::Node& node(Value value) const { return function_.nodes[value]; }
  Value input(Value value, uint32_t position) const { return function_.operand(value, position); }
  bool is_wanted(Value value) const {
    return facts_[value].result != regalloc::no_virtual_register;
  }

  // Its one use may be a comparison that a later instruction has already repeated.
  bool can_absorb(Value value) const {
    return facts_[value].uses == 1 && facts_[value].block == block_ && !is_wanted(value);
  }
  bool can_absorb_load(Value value) const {
    return node(value).op == ir::Op::load && can_absorb(value) && facts_[value].epoch == epoch_;
  }

  bool tests_zero(Value value) const {
    const rt::Opcode opcode = ir::as_i32(node(value).opcode);
    return (opcode == rt::Opcode::i32_eq || opcode == rt::Opcode::i32_ne) &&
           function_.constant_bits(input(value, 1)) == 0;
  }
  // Whether the comparison that is tested may be made here.
  bool is_nearby(const Tested& tested) const {
    return tested.may_absorb && facts_[tested.value].block == block_;
  }
  Tested without_zero_tests(Value value, bool may_absorb) const;

  Offset offset_of(Value access) const;
  // The count of a shift, without a mask that the processor applies as Wasm does.
  Value unmasked_count(Value shift) const;

  const ir::Function& function_;
  IndexList<Value, Facts> facts_;
  uint32_t node_count_ = 0;  // Of those in blocks.
  ir::BlockId block_{};
  uint32_t epoch_ = 0;  // Of the node being selected.
};

}  // namespace backstop::jit::backend
