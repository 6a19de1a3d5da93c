#include "jit/regalloc/bundles.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

namespace backstop::jit::regalloc {
namespace {

constexpr uint8_t most_partners = 8;

struct Copy {
  VirtualRegister result;
  VirtualRegister input;
  uint64_t rank;  // The costliest has the least.
};

// Positive floats are ordered as their bits are.
uint64_t rank_of(float cost, uint32_t number) {
  return uint64_t{~std::bit_cast<uint32_t>(cost)} << std::numeric_limits<uint32_t>::digits | number;
}

bool overlaps(std::span<const Range> few, std::span<const Range> many) {
  if (few.back().to <= many.front().from || many.back().to <= few.front().from) {
    return false;
  }
  auto next = many.begin();
  for (const Range& range : few) {
    next = std::ranges::upper_bound(next, many.end(), range.from, {}, &Range::to);
    if (next == many.end()) {
      return false;
    }
    if (next->from < range.to) {
      return true;
    }
  }
  return false;
}

class Coalescer {
 public:
  Coalescer(const MachineFunction& function, const Liveness& liveness)
      : function_(function), liveness_(liveness), group_of_(function.types.size(), none) {
    result_.of_value.resize(function.types.size(), no_bundle);
    result_.all.reserve(static_cast<uint32_t>(liveness.others().size()));
  }

  Bundles run() && {
    List<Copy> copies = phi_copies();
    members_.reserve(static_cast<uint32_t>(copies.size() + function_.phis.size()));
    std::ranges::sort(copies, {}, &Copy::rank);
    std::erase_if(copies, [&](const Copy& copy) { return join(copy.result, copy.input); });

    for (const VirtualRegister value : liveness_.others()) {
      add_bundle(value);
    }
    for (const Copy& copy : copies) {
      add_partner(result_.of_value[copy.result], result_.of_value[copy.input]);
      add_partner(result_.of_value[copy.input], result_.of_value[copy.result]);
    }
    return std::move(result_);
  }

 private:
  static constexpr uint32_t none = UINT32_MAX;

  // A value that a phi joins. Each begins as a group of its own, and a group goes by the number of
  // its first member.
  //
  // Many short lists of ranges meet one long one, so a group keeps its ranges in *runs*, each
  // sorted and at most half as long as the one before: a merge then costs little more than the
  // short list. A run is stored in one of the members.
  struct Member {
    VirtualRegister value;
    uint32_t next_member;
    std::span<const Range> run;
    uint32_t longer_run;
    // For the group.
    uint32_t shortest_run;
    size_t range_count;
  };

  List<Copy> phi_copies() const {
    List<Copy> copies;
    copies.reserve(function_.phi_inputs.size());
    for (const BlockId block : function_.blocks.indices()) {
      for (const Phi& phi : function_.phis_of(block)) {
        uint32_t input = phi.first_input;
        for (const BlockId predecessor : function_.predecessors[block]) {
          // A move on an edge of its own costs a jump as well.
          const ir::Block& source = function_.graph.blocks[predecessor];
          const float cost = source.is_edge ? 2 * source.frequency : source.frequency;
          copies.emplace_back() = {phi.result, function_.phi_inputs[input], rank_of(cost, input)};
          ++input;
        }
      }
    }
    return copies;
  }

  uint32_t group(VirtualRegister value) {
    if (group_of_[value] == none) {
      const std::span<const Range> ranges = liveness_[value].ranges;
      group_of_[value] = members_.size();
      members_.append({value, none, ranges, none, group_of_[value], ranges.size()});
    }
    return group_of_[value];
  }

  bool join(VirtualRegister first, VirtualRegister second) {
    uint32_t large = group(first);
    uint32_t small = group(second);
    if (large == small) {
      return true;
    }
    if (members_[large].range_count < members_[small].range_count) {
      std::swap(large, small);
    }
    const std::span<const Range> added = flatten(members_[small]);
    Member& target = members_[large];
    for (uint32_t run = target.shortest_run; run != none; run = members_[run].longer_run) {
      if (overlaps(added, members_[run].run)) {
        return false;
      }
    }

    const uint32_t added_run = members_[small].shortest_run;
    members_[added_run].longer_run = std::exchange(target.shortest_run, added_run);
    target.range_count += added.size();
    while (should_merge(members_[target.shortest_run])) {
      merge_shortest_runs(target);
    }
    uint32_t last = small;
    for (uint32_t member = small; member != none; member = members_[member].next_member) {
      group_of_[members_[member].value] = large;
      last = member;
    }
    members_[last].next_member = std::exchange(target.next_member, small);
    return true;
  }

  bool should_merge(const Member& shortest) const {
    return shortest.longer_run != none &&
           members_[shortest.longer_run].run.size() < 2 * shortest.run.size();
  }

  void merge_shortest_runs(Member& group) {
    const Member& shortest = members_[group.shortest_run];
    Member& longer = members_[shortest.longer_run];
    const std::span<Range> merged = Arena::allocate<Range>(longer.run.size() + shortest.run.size());
    std::ranges::merge(longer.run, shortest.run, merged.begin(), {}, &Range::from, &Range::from);
    longer.run = merged;
    group.shortest_run = shortest.longer_run;
  }

  std::span<const Range> flatten(Member& group) {
    while (members_[group.shortest_run].longer_run != none) {
      merge_shortest_runs(group);
    }
    return members_[group.shortest_run].run;
  }

  void add_bundle(VirtualRegister value) {
    if (result_.of_value[value] != no_bundle) {
      return;
    }
    const BundleId id = result_.add(value, liveness_[value], function_.types[value]);
    const uint32_t first = group_of_[value];
    if (first == none || members_[first].next_member == none) {
      return;
    }

    size_t use_count = 0;
    for (uint32_t member = first; member != none; member = members_[member].next_member) {
      result_.of_value[members_[member].value] = id;
      use_count += liveness_[members_[member].value].uses.size();
    }
    // The ranges are sorted and disjoint, so they give the order of the uses.
    const std::span<Use> uses = Arena::allocate<Use>(use_count);
    auto next = uses.begin();
    result_.all[id].ranges = flatten(members_[first]);
    for (const Range& range : result_.all[id].ranges) {
      const std::span<const Use> own = liveness_[range.value].uses;
      uint32_t& taken = uses_taken_[range.value];
      for (; taken < own.size() && own[taken].from < range.to; ++taken) {
        *next++ = own[taken];
      }
    }
    result_.all[id].uses = uses;
  }

  void add_partner(BundleId id, BundleId partner) {
    Bundle& bundle = result_.all[id];
    if (bundle.partner_count == 0) {
      bundle.first_partner = static_cast<uint32_t>(result_.partners.size());
      result_.partners.resize(result_.partners.size() + most_partners);
    }
    if (bundle.partner_count < most_partners) {
      result_.partners[bundle.first_partner + bundle.partner_count++] = partner;
    }
  }

  const MachineFunction& function_;
  const Liveness& liveness_;
  Bundles result_;
  IndexList<VirtualRegister, uint32_t> group_of_;
  IndexList<VirtualRegister, uint32_t> uses_taken_{function_.types.size()};
  Buffer<Member> members_;
};

}  // namespace

Bundles coalesce(const MachineFunction& function, const Liveness& liveness) {
  return Coalescer{function, liveness}.run();
}

}  // namespace backstop::jit::regalloc
