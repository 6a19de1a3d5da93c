#include "jit/regalloc/spill_slots.h"

#include <algorithm>

namespace backstop::jit::regalloc {

SlotId SpillSlots::take(const Bundle& bundle) {
  const bool is_wide = bundle.type == ir::Type::v128;
  Leases& floating = is_wide ? vectors_ : floats_;
  Leases& leases = is_integer(bundle.type) ? integers_ : floating;
  SlotId slot{};
  if (!leases.empty() && leases.top().first <= bundle.ranges.front().from) {
    slot = leases.top().second;
    leases.pop();
  } else {
    const uint32_t size = is_wide ? sizeof(ir::VectorBits) : sizeof(uint64_t);
    slot = slots_.append({.size = size});
  }
  slots_[slot].use_count += static_cast<uint32_t>(bundle.uses.size());
  // To the end of the instruction, since a store may come before one that still reads a slot.
  leases.emplace(end_position(instruction_at(bundle.ranges.back().to - 1)), slot);
  return slot;
}

uint32_t SpillSlots::lay_out(uint32_t reserved) {
  List<SlotId> order;
  for (const SlotId slot : slots_.indices()) {
    order.push_back(slot);
  }
  std::ranges::sort(order, {}, [this](SlotId slot) {
    return std::pair{~slots_[slot].use_count, slot};
  });
  uint32_t end = reserved;
  for (const SlotId slot : order) {
    slots_[slot].offset = std::exchange(end, end + slots_[slot].size);
  }
  return end;
}

}  // namespace backstop::jit::regalloc
