#include "jit/regalloc/range_finder.h"

#include <algorithm>
#include <array>
#include <bit>

namespace backstop::jit::regalloc {
namespace {

using Lanes = uint64_t;
constexpr size_t lane_count = 64;

template <typename Visit>
void for_each_lane(Lanes lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) {
    visit(static_cast<uint32_t>(std::countr_zero(lanes)));
  }
}

class RangeFinder {
 public:
  RangeFinder(const MachineFunction& function, const CodeMap& map,
              IndexList<VirtualRegister, Lifetime>& lifetimes)
      : function_(function),
        map_(map),
        lifetimes_(lifetimes),
        blocks_(function.blocks.size()),
        last_of_loop_(function.graph.loops.size()),
        last_phi_use_(function.types.size(), no_phi_use),
        phi_uses_(function.phi_inputs.size()) {
    for (const BlockId id : function.blocks.indices()) {
      last_of_loop_[function.blocks[id].loop] = id;
      link_phi_uses(id);
    }
    // An inner loop has a lower number than its parent.
    for (uint32_t number = 1; number < last_of_loop_.size(); ++number) {
      BlockId& outer_last = last_of_loop_[function.graph.loops[ir::LoopId{number}].parent];
      outer_last = std::max(outer_last, last_of_loop_[ir::LoopId{number}]);
    }
  }

  void run(std::span<const VirtualRegister> values) {
    for (const VirtualRegister value : values) {
      add(value);
      if (used_lanes_ == lane_count) {
        sweep();
      }
    }
    if (used_lanes_ != 0) {
      sweep();
    }
  }

 private:
  static constexpr uint32_t no_phi_use = UINT32_MAX;

  // All 0 between sweeps.
  struct BlockLanes {
    Lanes in = 0;
    Lanes out = 0;
    Lanes defined = 0;
  };
  struct PhiUse {
    BlockId source;
    uint32_t previous;
  };
  struct Lane {
    VirtualRegister value;
    Position from;  // Of the range that is open.
    uint32_t range_count;
    std::span<const Use> later_uses;
    Range* next_range;
  };
  struct Found {
    Position from;
    Position to;
    uint32_t lane;
  };

  void link_phi_uses(BlockId block) {
    for (const Phi& phi : function_.phis_of(block)) {
      uint32_t input = phi.first_input;
      for (const BlockId source : function_.predecessors[block]) {
        phi_uses_[input] = {source,
                            std::exchange(last_phi_use_[function_.phi_inputs[input]], input)};
        ++input;
      }
    }
  }

  void add(VirtualRegister value) {
    const Lifetime& lifetime = lifetimes_[value];
    const Lanes lane = Lanes{1} << used_lanes_;
    const BlockId home = map_.block_at(lifetime.defined_at);
    if (used_lanes_ == 0) {
      first_ = last_ = home;
    }
    lanes_[used_lanes_++] = {value, lifetime.defined_at, 0, lifetime.uses, nullptr};
    blocks_[home].defined |= lane;
    BlockId block = home;
    for (const Use& use : lifetime.uses) {
      block = map_.block_at(use.from);
      blocks_[block].in |= lane;
    }
    last_ = std::max(last_, block);
    for (uint32_t use = last_phi_use_[value]; use != no_phi_use; use = phi_uses_[use].previous) {
      blocks_[phi_uses_[use].source].out |= lane;
      last_ = std::max(last_, phi_uses_[use].source);
    }
  }

  void sweep() {
    sweep_backwards();
    sweep_forwards();
    std::fill(blocks_.begin() + raw(first_), blocks_.begin() + raw(last_) + 1, BlockLanes{});
    // A block in a sweep takes no memory, and far less time than a range does.
    constexpr uint32_t blocks_per_unit = 8;
    function_.graph.budget.spend(found_.size() + (raw(last_) - raw(first_)) / blocks_per_unit);
    hand_out_ranges();
    used_lanes_ = 0;
  }

  void sweep_backwards() {
    for (uint32_t number = raw(last_) + 1; number-- > raw(first_);) {
      const BlockId id{number};
      BlockLanes& block = blocks_[id];
      const Lanes in = block.in = (block.in | block.out) & ~block.defined;
      if (in != 0) {
        for (const BlockId predecessor : function_.predecessors[id]) {
          blocks_[predecessor].out |= in;
        }
      }
    }
  }

  // Those that are live in all of the innermost loop around a block.
  Lanes live_throughout(BlockId id) {
    const ir::LoopId loop_id = function_.blocks[id].loop;
    const ir::Loop& loop = function_.graph.loops[loop_id];
    if (loop.header == id) {
      blocks_[id].in |= blocks_[function_.graph.loops[loop.parent].header].in;
      last_ = blocks_[id].in != 0 ? std::max(last_, last_of_loop_[loop_id]) : last_;
    }
    return blocks_[loop.header].in;
  }

  void sweep_forwards() {
    Lanes open = 0;
    for (uint32_t number = raw(first_); number <= raw(last_); ++number) {
      const BlockId id{number};
      const Lanes throughout = live_throughout(id);
      const Lanes in = blocks_[id].in | throughout;
      const Lanes out = blocks_[id].out | throughout;
      const Lanes dying = (in | blocks_[id].defined) & ~out;
      const MachineBlock& block = function_.blocks[id];
      for_each_lane(open & ~in, [&](uint32_t lane) { close(lane, start_of(block)); });
      for_each_lane(in & ~open, [&](uint32_t lane) { lanes_[lane].from = start_of(block); });
      for_each_lane(dying, [&](uint32_t lane) {
        const std::span<const Use> passed = take_before(lanes_[lane].later_uses, end_of(block));
        close(lane, passed.empty() ? lanes_[lane].from + 1 : passed.back().to);
      });
      open = out;
    }
    for_each_lane(open, [&](uint32_t lane) { close(lane, end_of(function_.blocks[last_])); });
  }

  void close(uint32_t lane, Position to) {
    found_.append({lanes_[lane].from, to, lane});
    ++lanes_[lane].range_count;
  }

  void hand_out_ranges() {
    Range* next = Arena::allocate<Range>(found_.size()).data();
    for (Lane& lane : std::span{lanes_}.first(used_lanes_)) {
      lifetimes_[lane.value].ranges = {next, lane.range_count};
      lane.next_range = std::exchange(next, next + lane.range_count);
    }
    for (const auto& [from, to, lane] : found_) {
      *lanes_[lane].next_range++ = {from, to, lanes_[lane].value};
    }
    found_.clear();
  }

  const MachineFunction& function_;
  const CodeMap& map_;
  IndexList<VirtualRegister, Lifetime>& lifetimes_;
  IndexList<BlockId, BlockLanes> blocks_;
  IndexList<ir::LoopId, BlockId> last_of_loop_;
  // The inputs of phis, chained by their values.
  IndexList<VirtualRegister, uint32_t> last_phi_use_;
  List<PhiUse> phi_uses_;

  std::array<Lane, lane_count> lanes_;
  size_t used_lanes_ = 0;
  BlockId first_{};  // No lane is live outside these.
  BlockId last_{};
  Buffer<Found> found_;
};

}  // namespace

void find_ranges(const MachineFunction& function, const CodeMap& map,
                 std::span<const VirtualRegister> values,
                 IndexList<VirtualRegister, Lifetime>& lifetimes) {
  RangeFinder{function, map, lifetimes}.run(values);
}

}  // namespace backstop::jit::regalloc
