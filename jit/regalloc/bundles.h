// Coalescing. A bundle is a set of values, joined by phis, that are never live at the same time.
// They share a spill slot, and a register wherever they can.
#pragma once

#include <span>

#include "jit/ir/buckets.h"
#include "jit/regalloc/liveness.h"

namespace backstop::jit::regalloc {

struct Bundle {
  ir::Type type;
  std::span<const Range> ranges;
  std::span<const Use> uses;
  Register hint = no_register;  // The last register that a part of it was given.
};

struct Bundles {
  IndexList<BundleId, Bundle> all;  // Those with phis, then the others in code order.
  IndexList<VirtualRegister, BundleId> of_value;
  // The bundles that a phi joins to this one, though they overlap it somewhere.
  Buckets<BundleId, BundleId> partners;
};

Bundles coalesce(const MachineFunction& function, const Liveness& liveness);

}  // namespace backstop::jit::regalloc
