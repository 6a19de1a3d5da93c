// The live ranges and uses of each virtual register.
//
// Most values are *local*: one range, with no call in it, leads from the definition to the last
// use. Those get no lists unless the allocator asks for them.
#pragma once

#include <span>

#include "jit/regalloc/code_map.h"
#include "jit/regalloc/segment.h"

namespace backstop::jit::regalloc {

inline constexpr OperandId no_operand{UINT32_MAX};

struct Lifetime {
  Position defined_at = 0;  // For a phi, the start of its block.
  OperandId definition = no_operand;
  OperandId last_use = no_operand;
  uint32_t use_count = 0;  // The definition is one, but phis are none.
  bool meets_phi = false;  // As its result or an input.
  std::span<const Range> ranges;
  std::span<const Use> uses;
};

class Liveness {
 public:
  Liveness(const MachineFunction& function, const CodeMap& map);

  const Lifetime& operator[](VirtualRegister value) const { return lifetimes_[value]; }

  // Both are in the order of their definitions.
  std::span<const VirtualRegister> locals() const { return locals_; }
  std::span<const VirtualRegister> others() const { return others_; }

  // The uses of a value form a chain, from the last to the definition.
  OperandId previous_use(OperandId operand) const { return links_[raw(operand)].previous; }
  Range range_of_local(VirtualRegister value) const {
    const Lifetime& lifetime = lifetimes_[value];
    return {lifetime.defined_at, links_[raw(lifetime.last_use)].to, value};
  }

  // Fills in the ranges and uses of a local value.
  void make_lists(VirtualRegister value);

 private:
  // A Use that names the one before it in place of itself.
  struct Link {
    Position from;
    Position to;
    OperandId previous;
    float spill_cost;
  };

  void link_operands(const MachineFunction& function, Buffer<VirtualRegister>& defined);
  bool is_local(VirtualRegister value, const MachineFunction& function, const CodeMap& map) const;
  void make_uses_late(OperandId operand);
  void list_uses(Lifetime& lifetime) const;

  IndexList<VirtualRegister, Lifetime> lifetimes_;
  std::span<Link> links_;  // For each operand.
  Buffer<VirtualRegister> locals_;
  Buffer<VirtualRegister> others_;
};

}  // namespace backstop::jit::regalloc
