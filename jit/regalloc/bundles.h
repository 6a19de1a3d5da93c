// Coalescing. A bundle is a set of values, joined by phis, that are never live at the same time.
// They share a spill slot, and a register wherever they can.
#pragma once

#include <span>

#include "jit/regalloc/liveness.h"

namespace backstop::jit::regalloc {

struct Bundle {
  std::span<const Range> ranges;
  std::span<const Use> uses;
  ir::Type type{};
  bool is_split = false;        // Otherwise it is one segment, which gets a register.
  Register hint = no_register;  // The last register that a part of it was given.
  // Some of the bundles that a phi joins to this one, though they overlap it somewhere.
  uint8_t partner_count = 0;
  uint32_t first_partner = 0;
  SegmentId whole{};
};

struct Bundles {
  // Of one value, which has its lists.
  BundleId add(VirtualRegister value, const Lifetime& lifetime, ir::Type type) {
    return of_value[value] = all.append({lifetime.ranges, lifetime.uses, type});
  }
  std::span<const BundleId> partners_of(const Bundle& bundle) const {
    return std::span{partners}.subspan(bundle.first_partner, bundle.partner_count);
  }

  IndexList<BundleId, Bundle> all;
  IndexList<VirtualRegister, BundleId> of_value;
  List<BundleId> partners;
};

// Local values are left without a bundle.
Bundles coalesce(const MachineFunction& function, const Liveness& liveness);

}  // namespace backstop::jit::regalloc
