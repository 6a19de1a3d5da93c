#include "jit/regalloc/choice.h"

#include <array>

namespace backstop::jit::regalloc {
namespace {

constexpr RegisterSet set_of(Location location) {
  return location.is_register() ? bit(location.reg()) : 0;
}

template <typename Accepts>
Register first_in(std::span<const Register> order, RegisterSet candidates, Accepts accepts) {
  for (const Register reg : order) {
    if ((candidates & bit(reg)) != 0 && accepts(reg)) {
      return reg;
    }
  }
  return no_register;
}

// For some registers, the cost of the moves that each would save.
class Savings {
 public:
  void add(RegisterSet registers, float amount) {
    for (; registers != 0; registers &= registers - 1) {
      const Register reg = lowest(registers);
      amounts_[raw(reg)] = amount + ((known_ & bit(reg)) != 0 ? amounts_[raw(reg)] : 0);
      known_ |= bit(reg);
    }
  }

  RegisterSet known() const { return known_; }
  float of(Register reg) const { return amounts_[raw(reg)]; }

 private:
  RegisterSet known_ = 0;
  std::array<float, register_count> amounts_;  // Set only for those that are known.
};

}  // namespace

// The registers in which an operand would save a move.
[[gnu::always_inline]] inline RegisterSet Chooser::wishes(OperandId id,
                                                          InstructionId instruction) const {
  const Operand& operand = function_.operands[id];
  RegisterSet wished = set_of(operand.hint);
  if (operand.is_tied) {
    const Operand& result = function_.operands_of(instruction).front();
    wished |= set_of(result.location == Location{} ? result.hint : result.location);
  } else if (operand.role == Role::def) {
    for (const Operand& sibling : function_.operands_of(instruction).subspan(1)) {
      wished |= sibling.is_tied ? set_of(sibling.location) : 0;
    }
  }
  return wished;
}

Register Chooser::for_segment(const Segment& segment, Footprint footprint,
                              std::span<const Register> order, RegisterSet candidates,
                              RegisterSet unsaved) const {
  const auto is_free = [&](Register reg) { return occupancy_.is_free(reg, footprint); };
  Register best = first_in(order, candidates & ~unsaved, is_free);
  float best_saving = 0;
  if (best == no_register) {
    best = first_in(order, candidates & unsaved, is_free);
    best_saving = -new_callee_saved_cost;
  }
  if (best == no_register) {
    return no_register;
  }

  Savings savings;
  for (const Use& use : segment.uses) {
    savings.add(candidates & wishes(use.operand, instruction_at(use.from)), use.spill_cost);
  }
  const float at_edges = function_.frequency(map_.block_at(segment.ranges.front().from)) / 2;
  const Bundle& bundle = bundles_.all[segment.bundle];
  savings.add(candidates & set_of(bundle.hint), at_edges);
  for (const BundleId partner : bundles_.partners_of(bundle)) {
    savings.add(candidates & set_of(bundles_.all[partner].hint), at_edges);
  }
  for (RegisterSet rest = savings.known(); rest != 0; rest &= rest - 1) {
    const Register reg = lowest(rest);
    const float saving = savings.of(reg) - ((unsaved & bit(reg)) != 0 ? new_callee_saved_cost : 0);
    if (saving > best_saving && (reg == best || is_free(reg))) {
      best = reg;
      best_saving = saving;
    }
  }
  return best;
}

Register Chooser::for_local(const Lifetime& lifetime, const Range& range, Patch head, Patch tail,
                            std::span<const Register> order, RegisterSet candidates) const {
  const auto is_free = [&](Register reg) {
    return (occupancy_.taken(reg, head) | occupancy_.taken(reg, tail)) == 0;
  };
  // Only its two ends can share a register with something else.
  const RegisterSet at_start = wishes(lifetime.definition, instruction_at(range.from));
  const RegisterSet at_end = wishes(lifetime.last_use, instruction_at(range.to - 1));
  RegisterSet wished = (at_start | at_end) & candidates;
  for (RegisterSet rest = wished; rest != 0; rest &= rest - 1) {
    wished ^= is_free(lowest(rest)) ? 0 : bit(lowest(rest));
  }
  if (wished == 0) {
    return first_in(order, candidates, is_free);
  }
  // The end first: where it is defined, a three-address form may do without the move.
  for (const RegisterSet end : {at_end, at_start}) {
    wished = (wished & end) != 0 ? wished & end : wished;
  }
  return lowest(wished);
}

}  // namespace backstop::jit::regalloc
