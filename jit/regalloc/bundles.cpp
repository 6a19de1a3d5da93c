#include "jit/regalloc/bundles.h"

#include <algorithm>
#include <utility>

namespace backstop::jit::regalloc {
namespace {

constexpr BundleId no_bundle{UINT32_MAX};

struct Copy {
  VirtualRegister result;
  VirtualRegister input;
  float cost;
};

class Coalescer {
 public:
  Coalescer(const MachineFunction& function, const Liveness& liveness)
      : function_(function), liveness_(liveness), group_of_(function.types.size(), no_group) {
    result_.of_value.resize(function.types.size(), no_bundle);
    result_.all.reserve(function.types.size());
  }

  Bundles run() && {
    List<Copy> copies = phi_copies();
    std::ranges::stable_sort(copies, std::greater{}, &Copy::cost);
    std::erase_if(copies, [&](const Copy& copy) { return join(copy.result, copy.input); });

    for (const BlockId block : function_.blocks.indices()) {
      for (const Phi& phi : function_.phis_of(block)) {
        add_bundle(phi.result);
      }
    }
    for (const InstructionId id : function_.instructions.indices()) {
      for (const Operand& operand : function_.operands_of(id)) {
        add_bundle(operand.value);
      }
    }
    for (const Copy& copy : copies) {
      result_.partners.add(result_.of_value[copy.result], result_.of_value[copy.input]);
      result_.partners.add(result_.of_value[copy.input], result_.of_value[copy.result]);
    }
    result_.partners.seal(result_.all.size());
    return std::move(result_);
  }

 private:
  static constexpr uint32_t no_group = UINT32_MAX;

  // Many short lists meet one long one, so the long one is kept in runs, each sorted and at most
  // half as long as the one before: a merge then costs little more than the short list.
  struct Group {
    List<VirtualRegister> values;
    List<std::span<const Range>> runs;
    size_t range_count = 0;
  };

  List<Copy> phi_copies() const {
    List<Copy> copies;
    for (const BlockId block : function_.blocks.indices()) {
      const List<BlockId>& predecessors = function_.graph.blocks[block].predecessors;
      for (const Phi& phi : function_.phis_of(block)) {
        for (size_t edge = 0; edge < predecessors.size(); ++edge) {
          // A move on an edge of its own costs a jump as well.
          const ir::Block& source = function_.graph.blocks[predecessors[edge]];
          const float cost = source.is_edge ? 2 * source.frequency : source.frequency;
          copies.push_back({phi.result, function_.input(phi, edge), cost});
        }
      }
    }
    return copies;
  }

  uint32_t group(VirtualRegister value) {
    if (group_of_[value] == no_group) {
      const std::span<const Range> ranges = liveness_.lifetimes[value].ranges;
      group_of_[value] = static_cast<uint32_t>(groups_.size());
      groups_.push_back({List<VirtualRegister>(1, value), List<std::span<const Range>>(1, ranges),
                         ranges.size()});
    }
    return group_of_[value];
  }

  static bool overlaps(std::span<const Range> few, std::span<const Range> many) {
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

  bool join(VirtualRegister first, VirtualRegister second) {
    uint32_t large = group(first);
    uint32_t small = group(second);
    if (large == small) {
      return true;
    }
    if (groups_[large].range_count < groups_[small].range_count) {
      std::swap(large, small);
    }
    const std::span<const Range> added = flatten(groups_[small]);
    Group& target = groups_[large];
    if (std::ranges::any_of(target.runs, [&](auto run) { return overlaps(added, run); })) {
      return false;
    }

    target.runs.push_back(added);
    target.range_count += added.size();
    while (target.runs.size() > 1 && target.runs.end()[-2].size() < 2 * target.runs.back().size()) {
      merge_last_runs(target);
    }
    for (const VirtualRegister value : groups_[small].values) {
      group_of_[value] = large;
      target.values.push_back(value);
    }
    return true;
  }

  void merge_last_runs(Group& group) {
    const std::span<const Range> last = group.runs.back();
    group.runs.pop_back();
    merged_.resize(group.runs.back().size() + last.size());
    std::ranges::merge(group.runs.back(), last, merged_.begin(), {}, &Range::from, &Range::from);
    group.runs.back() = Arena::copy<Range>(merged_);
  }

  std::span<const Range> flatten(Group& group) {
    while (group.runs.size() > 1) {
      merge_last_runs(group);
    }
    return group.runs.front();
  }

  void add_bundle(VirtualRegister value) {
    if (result_.of_value[value] != no_bundle) {
      return;
    }
    const BundleId id = result_.all.append(
        {function_.types[value], liveness_.lifetimes[value].ranges, liveness_.uses[value]});
    result_.of_value[value] = id;
    if (group_of_[value] == no_group) {
      return;
    }

    Group& members = groups_[group_of_[value]];
    uses_.clear();
    for (const VirtualRegister member : members.values) {
      result_.of_value[member] = id;
      uses_.insert(uses_.end(), liveness_.uses[member].begin(), liveness_.uses[member].end());
    }
    std::ranges::sort(uses_, {}, [](const Use& use) { return std::pair{use.from, use.operand}; });
    result_.all[id].ranges = flatten(members);
    result_.all[id].uses = Arena::copy<Use>(uses_);
  }

  const MachineFunction& function_;
  const Liveness& liveness_;
  Bundles result_;
  IndexList<VirtualRegister, uint32_t> group_of_;
  List<Group> groups_;
  List<Range> merged_;
  List<Use> uses_;
};

}  // namespace

Bundles coalesce(const MachineFunction& function, const Liveness& liveness) {
  return Coalescer{function, liveness}.run();
}

}  // namespace backstop::jit::regalloc
