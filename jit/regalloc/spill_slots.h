// The spill slots of a frame. One is reused once the last range of its bundle has passed, and those
// that are used most lie nearest to the stack pointer, where their offsets encode shortest.
#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <utility>

#include "jit/regalloc/bundles.h"

namespace backstop::jit::regalloc {

enum class SlotId : uint32_t {};

class SpillSlots {
 public:
  // Bundles come in the order in which they begin.
  SlotId take(const Bundle& bundle);

  // Puts the slots after `reserved` bytes, and returns where they end.
  uint32_t lay_out(uint32_t reserved);
  Location location(SlotId slot) const { return Location::slot(slots_[slot].offset); }

 private:
  struct Slot {
    uint32_t size = 0;
    uint32_t use_count = 0;
    uint32_t offset = 0;
  };
  using Lease = std::pair<Position, SlotId>;
  using Leases = std::priority_queue<Lease, List<Lease>, std::greater<>>;

  IndexList<SlotId, Slot> slots_;
  // Classes and sizes are kept apart.
  Leases integers_;
  Leases floats_;
  Leases vectors_;
};

}  // namespace backstop::jit::regalloc
