#include "jit/regalloc/allocator.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "jit/regalloc/bundles.h"
#include "jit/regalloc/choice.h"
#include "jit/regalloc/occupancy.h"
#include "jit/regalloc/resolver.h"
#include "jit/regalloc/segment_queue.h"
#include "jit/regalloc/splitter.h"

namespace backstop::jit::regalloc {
namespace {

constexpr float infinite = std::numeric_limits<float>::infinity();

// Keeps very short segments from outweighing everything.
constexpr float length_bias = 8;
// A segment evicted this often evicts nothing itself, which bounds the fighting.
constexpr uint8_t most_evictions = 2;
constexpr size_t most_victims = 16;
// The blocks that careful splitting may visit for each instruction. The rest is split locally.
constexpr int64_t effort_per_instruction = 512;
// Splitting with care takes time for each block, and can at best save the uses. So a segment must
// have a use for every so many blocks, where a use counts by its frequency against the average.
constexpr float blocks_per_use_for_regions = 12;
constexpr float blocks_per_use_for_loops = 50;
// However frequent its uses are.
constexpr size_t most_blocks_per_use = 64;
// A search for a register takes time in proportion to the segment's length. Long ones may together
// be this many times as long as the function, and the rest are split without a search.
constexpr int64_t searches_per_instruction = 256;
constexpr size_t long_instructions_per_use = 256;

class Allocator {
 public:
  Allocator(MachineFunction& function, const RegisterFile& registers)
      : function_(function),
        registers_(registers),
        general_(registers.general.all()),
        vector_(registers.vector.all()),
        map_(function),
        liveness_(function, map_),
        bundles_(coalesce(function, liveness_)),
        occupancy_(function, general_ | vector_),
        splitter_(function, map_, occupancy_),
        chooser_(function, map_, bundles_, occupancy_),
        long_searches_(searches_per_instruction * function.instructions.size()),
        effort_(effort_per_instruction * function.instructions.size()) {}

  Allocation run() {
    // Long segments go first, since they are the hardest to place. Local values then go in code
    // order, which colours intervals well and lets a result follow its operand.
    segments_.reserve(bundles_.all.size() * 2);
    for (const BundleId bundle : bundles_.all.indices()) {
      enqueue(add_whole(bundle));
    }
    drain_queue();
    for (const VirtualRegister value : liveness_.locals()) {
      if (!place_directly(value)) {
        place(segment_of_local(value));
        drain_queue();
      }
    }
    Allocation allocation = resolve(function_, registers_, map_, liveness_, bundles_, segments_);
    allocation.used_registers |= used_by_locals_;
    return allocation;
  }

 private:
  SegmentId add_whole(BundleId id) {
    Bundle& bundle = bundles_.all[id];
    return bundle.whole = add_segment(id, bundle.ranges, bundle.uses);
  }

  SegmentId add_segment(BundleId bundle, std::span<const Range> ranges, std::span<const Use> uses) {
    const SegmentId id = segments_.append({});
    Segment& segment = segments_[id];
    segment.ranges = ranges;
    segment.uses = uses;
    segment.bundle = bundle;
    for (const Use& use : uses) {
      segment.use_cost += use.spill_cost;
    }
    float reload_cost = 0;
    Position positions = 0;
    for (const Range& range : ranges) {
      positions += range.to - range.from;
      segment.block_count += raw(map_.block_at(range.to - 1)) + 1 - raw(map_.block_at(range.from));
      if (!map_.has_call(range.from, range.to)) {
        continue;
      }
      segment.crosses_call = true;
      // Around calls the value can be stored and reloaded instead, at about twice the reloads'
      // cost.
      Position from = range.from;
      for (const Use& use : take_before(uses, range.to)) {
        const Position to = std::max(from, use.from);
        reload_cost += 2 * map_.call_frequency(std::exchange(from, to), to);
      }
      reload_cost += 2 * map_.call_frequency(from, range.to);
    }
    segment.length = positions / positions_per_instruction;
    segment.benefit =
        segment.crosses_call ? std::min(segment.use_cost, reload_cost) : segment.use_cost;
    segment.weight = is_minimal(segment)
                         ? infinite
                         : segment.benefit / (static_cast<float>(segment.length) + length_bias);
    return id;
  }

  // A local value gets a segment only once it competes with one.
  SegmentId segment_of_local(VirtualRegister value) {
    if (const BundleId bundle = bundles_.of_value[value]; bundle != no_bundle) {
      return bundles_.all[bundle].whole;
    }
    liveness_.make_lists(value);
    const SegmentId id = add_whole(bundles_.add(value, liveness_[value], function_.types[value]));
    const Location location = function_.operands[liveness_[value].last_use].location;
    if (location.is_register()) {
      segments_[id].reg = location.reg();
    }
    return id;
  }

  // Gives a short local value a register that is free, without making a segment of it.
  bool place_directly(VirtualRegister value) {
    const Range range = liveness_.range_of_local(value);
    if (range.to - range.from > Patch::size) {
      return false;
    }
    const Patch head = Patch::first_of(range.from, range.to);
    const Patch tail = head.end() < range.to ? Patch::first_of(head.end(), range.to) : Patch{};
    const ir::Type type = function_.types[value];
    const Lifetime& lifetime = liveness_[value];
    const Register chosen =
        chooser_.for_local(lifetime, range, head, tail, registers_.of(type).order,
                           registers_for(type) & ~unused_callee_saved());
    if (chosen == no_register) {
      return false;
    }

    used_by_locals_ |= bit(chosen);
    occupancy_.claim(chosen, head, Owner{value});
    if (tail.bits != 0) {
      occupancy_.claim(chosen, tail, Owner{value});
    }
    for (OperandId use = lifetime.last_use; use != no_operand; use = liveness_.previous_use(use)) {
      function_.operands[use].location = chosen;
    }
    return true;
  }

  bool repays(const Segment& segment, float blocks_per_use) const {
    return static_cast<float>(segment.block_count) * map_.average_frequency() <=
           blocks_per_use * segment.use_cost;
  }

  // It passes through so many blocks for each use that no register is worth a fight.
  bool is_sparse(const Segment& segment) const {
    return segment.block_count > 1 &&
           (!repays(segment, blocks_per_use_for_regions) ||
            segment.block_count > most_blocks_per_use * (segment.uses.size() + 1));
  }

  static bool is_long(const Segment& segment) {
    return segment.length > long_instructions_per_use * (segment.uses.size() + 1);
  }

  // It covers one instruction that needs it in a register, so it can be neither split nor spilled.
  bool is_minimal(const Segment& segment) const {
    return segment.ranges.size() == 1 && !segment.uses.empty() &&
           segment.uses.back().from == segment.ranges.front().from &&
           segment.uses.back().to == segment.ranges.front().to &&
           std::ranges::any_of(segment.uses, [&](const Use& use) {
             return function_.operands[use.operand].needs_register;
           });
  }

  // Longest first, but the sparse ones only get what is left.
  void enqueue(SegmentId id) {
    queue_.push(id, is_sparse(segments_[id]) ? 0 : segments_[id].length + 1);
  }

  void drain_queue() {
    while (!queue_.empty()) {
      place(queue_.pop());
    }
  }

  const RegisterClass& class_of(const Segment& segment) const {
    return registers_.of(bundles_.all[segment.bundle].type);
  }

  RegisterSet registers_for(ir::Type type) const { return is_integer(type) ? general_ : vector_; }

  RegisterSet unused_callee_saved() const { return registers_.callee_saved & ~used_; }

  void place(SegmentId id) {
    const Segment& segment = segments_[id];
    function_.graph.budget.note_progress(segment.block_count);
    if (is_long(segment)) {
      long_searches_ -= segment.length;
    }
    if (is_long(segment) && long_searches_ < 0) {
      return replace_by(id, splitter_.locally(segment), no_register);
    }
    RegisterSet candidates = registers_for(bundles_.all[segment.bundle].type);
    if (segment.crosses_call) {
      candidates &= segment.benefit > new_callee_saved_cost ? registers_.callee_saved
                                                            : registers_.callee_saved & used_;
    }
    const Footprint footprint = footprint_of(segment, footprint_);
    const Register reg = chooser_.for_segment(segment, footprint, class_of(segment).order,
                                              candidates, unused_callee_saved());
    if (reg != no_register) {
      assign(id, reg, footprint);
    } else if (segment.uses.empty()) {
      replace_by(id, {}, no_register);
    } else if (!evict_for(id, candidates, footprint)) {
      split(id, footprint);
    }
  }

  void assign(SegmentId id, Register reg, Footprint footprint) {
    Segment& segment = segments_[id];
    segment.reg = reg;
    bundles_.all[segment.bundle].hint = reg;
    used_ |= bit(reg);
    for (const Patch& patch : footprint) {
      occupancy_.claim(reg, patch, Owner{id});
    }
    for (const Use& use : segment.uses) {
      function_.operands[use.operand].location = reg;
    }
  }

  // The price of clearing `reg` for the segment, if it is below `limit`; the owners go to
  // `victims_`. A segment that crosses calls has a cheap alternative, so it must be worth more
  // than all its victims together; any other need only be denser than each.
  std::optional<float> eviction_price(const Segment& segment, Footprint footprint, Register reg,
                                      float limit) {
    victims_.clear();
    ++pricing_;
    float price = 0;
    const bool is_possible = occupancy_.all_owners(reg, footprint, [&](Owner owner) {
      if (owner.is_clobber()) {
        return false;
      }
      const SegmentId id = owner.is_segment() ? owner.segment() : segment_of_local(owner.local());
      Segment& victim = segments_[id];
      if (std::exchange(victim.last_priced, pricing_) != pricing_) {
        victims_.append(id);
        price = segment.crosses_call ? price + victim.benefit : std::max(price, victim.weight);
      }
      return victim.weight != infinite && price < limit &&
             (segment.weight == infinite || victims_.size() <= most_victims);
    });
    return is_possible ? std::optional{price} : std::nullopt;
  }

  bool evict_for(SegmentId id, RegisterSet candidates, Footprint footprint) {
    const Segment segment = segments_[id];  // Pricing may add to the list.
    if (segment.weight != infinite &&
        (segment.times_evicted >= most_evictions || effort_ < 0 || is_sparse(segment))) {
      return false;
    }
    float limit = segment.crosses_call ? segment.benefit : segment.weight;
    Register best = no_register;
    for (RegisterSet rest = candidates; rest != 0; rest &= rest - 1) {
      if (const auto price = eviction_price(segment, footprint, lowest(rest), limit)) {
        best = lowest(rest);
        limit = *price;
        cheapest_victims_.swap(victims_);
      }
    }
    if (best == no_register) {
      return false;
    }

    for (const SegmentId victim : cheapest_victims_) {
      evict(victim);
    }
    assign(id, best, footprint);
    return true;
  }

  void evict(SegmentId id) {
    Segment& segment = segments_[id];
    for (const Patch& patch : footprint_of(segment, victims_footprint_)) {
      occupancy_.release(segment.reg, patch);
    }
    for (const Use& use : segment.uses) {
      function_.operands[use.operand].location = {};
    }
    effort_ -= segment.block_count;
    segment.reg = no_register;
    segment.times_evicted = std::min<uint8_t>(segment.times_evicted + 1, most_evictions);
    enqueue(id);
  }

  // The frequencies of the blocks in which `reg` is taken, added up until they reach `limit`.
  float taken_frequency(Register reg, Footprint footprint, float limit) const {
    float total = 0;
    uint32_t uncounted = 0;  // The number of a block.
    for (auto patch = footprint.begin(); total < limit && patch != footprint.end(); ++patch) {
      const Position start = patch->end() - Patch::size;
      const Patch::Bits taken = occupancy_.taken(reg, *patch);
      Patch::Bits firsts = taken & ~(taken << 1);
      for (Patch::Bits lasts = taken & ~(taken >> 1); lasts != 0; lasts &= lasts - 1) {
        const uint32_t first = raw(map_.block_at(start + std::countr_zero(firsts)));
        const uint32_t end = raw(map_.block_at(start + std::countr_zero(lasts))) + 1;
        total += map_.frequency(std::max(first, uncounted), end);
        uncounted = end;
        firsts &= firsts - 1;
      }
    }
    return total;
  }

  // The register that is taken least often within the segment; or, if calls alone are a smaller
  // obstacle than that, no register, and the region competes for one afterwards.
  Obstacles least_obstacles(const Segment& segment, Footprint footprint) const {
    RegisterSet candidates = registers_for(bundles_.all[segment.bundle].type);
    float least = infinite;
    if (segment.crosses_call) {
      candidates &= registers_.callee_saved & used_;
      least = 0;
      for (const Range& range : segment.ranges) {
        least += map_.call_frequency(range.from, range.to);
      }
    }
    Register best = no_register;
    for (const Register reg : class_of(segment).order) {
      if ((candidates & bit(reg)) == 0) {
        continue;
      }
      const float cost = taken_frequency(reg, footprint, least) +
                         ((unused_callee_saved() & bit(reg)) != 0 ? new_callee_saved_cost : 0);
      if (cost < least) {
        best = reg;
        least = cost;
      }
    }
    return {.calls = best == no_register, .reg = best};
  }

  void split(SegmentId id, Footprint footprint) {
    const Segment& segment = segments_[id];
    effort_ -= segment.block_count;

    Obstacles obstacles;
    std::span<const Part> parts;
    const bool is_careful = segment.block_count > 1 && effort_ >= 0;
    if (is_careful && repays(segment, blocks_per_use_for_loops)) {
      parts = splitter_.around_loops(segment);
    }
    if (parts.empty() && is_careful && !is_sparse(segment)) {
      obstacles = least_obstacles(segment, footprint);
      parts = splitter_.around(segment, obstacles);
    } else if (parts.empty()) {
      parts = splitter_.locally(segment);
    }

    replace_by(id, parts, obstacles.reg);
  }

  // `region_register` is free for the part that is a region, if there is such a register.
  void replace_by(SegmentId id, std::span<const Part> parts, Register region_register) {
    const BundleId bundle = segments_[id].bundle;
    bundles_.all[bundle].is_split = true;
    for (const Part& part : parts) {
      const SegmentId added = add_segment(bundle, part.ranges, part.uses);
      if (part.is_region && region_register != no_register) {
        assign(added, region_register, footprint_of(segments_[added], footprint_));
      } else {
        enqueue(added);
      }
    }
  }

  MachineFunction& function_;
  const RegisterFile& registers_;
  RegisterSet general_;
  RegisterSet vector_;
  CodeMap map_;
  Liveness liveness_;
  Bundles bundles_;
  Occupancy occupancy_;
  Splitter splitter_;
  Chooser chooser_;
  int64_t long_searches_;  // What is left for them, in instructions.
  int64_t effort_;
  IndexList<SegmentId, Segment> segments_;
  SegmentQueue queue_;
  List<Patch> footprint_;  // Of the segment that is being placed.
  List<Patch> victims_footprint_;
  Buffer<SegmentId> victims_;
  Buffer<SegmentId> cheapest_victims_;
  uint32_t pricing_ = 0;
  RegisterSet used_ = 0;  // By any segment, though it may have been evicted since.
  RegisterSet used_by_locals_ = 0;
};

}  // namespace

Allocation allocate(MachineFunction& function, const RegisterFile& registers) {
  return Allocator{function, registers}.run();
}

}  // namespace backstop::jit::regalloc
