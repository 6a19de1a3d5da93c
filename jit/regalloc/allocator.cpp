#include "jit/regalloc/allocator.h"

#include <algorithm>
#include <array>
#include <limits>
#include <queue>
#include <utility>

#include "jit/regalloc/bundles.h"
#include "jit/regalloc/occupancy.h"
#include "jit/regalloc/resolver.h"
#include "jit/regalloc/splitter.h"

namespace backstop::jit::regalloc {
namespace {

constexpr float infinite = std::numeric_limits<float>::infinity();

// A push and a pop, less something because later values use the register for nothing.
constexpr float new_callee_saved_cost = 1.5F;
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

constexpr int id_bits = std::numeric_limits<uint32_t>::digits;

using Scores = std::array<float, register_count>;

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

  // The registers in which an operand would save a move. A value may have several such operands.
  RegisterSet wishes(OperandId id, InstructionId instruction) const {
    const auto set_of = [](Location location) {
      return location.is_register() ? bit(location.reg()) : 0;
    };
    const Operand& operand = function_.operands[id];
    RegisterSet wished = set_of(operand.hint);
    if (operand.is_tied) {
      const Operand& result = function_.operands_of(instruction).front();
      wished |= set_of(result.location == Location{} ? result.hint : result.location);
    } else if (operand.role == Role::def) {
      for (const Operand& sibling : function_.operands_of(instruction)) {
        wished |= sibling.is_tied ? set_of(sibling.location) : 0;
      }
    }
    return wished;
  }

  // Gives a short local value a register that is free, without making a segment of it.
  bool place_directly(VirtualRegister value) {
    const Range range = liveness_.range_of_local(value);
    if (range.to - range.from > Patch::size) {
      return false;
    }
    const Patch head = Patch::first_of(range.from, range.to);
    const Patch tail = head.end() < range.to ? Patch::first_of(head.end(), range.to) : Patch{};
    const auto is_free = [&](Register reg) {
      return (occupancy_.taken(reg, head) | occupancy_.taken(reg, tail)) == 0;
    };
    const auto free_among = [&](RegisterSet candidates) {
      for (RegisterSet rest = candidates; rest != 0; rest &= rest - 1) {
        candidates ^= is_free(lowest(rest)) ? 0 : bit(lowest(rest));
      }
      return candidates;
    };

    // Only its two ends can share a register with something else.
    const ir::Type type = function_.types[value];
    const InstructionId first = instruction_at(range.from);
    const OperandId last_use = liveness_[value].last_use;
    const RegisterSet usable = registers_for(type) & ~unused_callee_saved();
    const RegisterSet at_start = wishes(liveness_[value].definition, first);
    const RegisterSet at_end = wishes(last_use, instruction_at(range.to - 1));
    Register chosen = no_register;
    if (const RegisterSet wished = free_among((at_start | at_end) & usable); wished != 0) {
      const RegisterSet preferred = (wished & at_start) != 0 ? wished & at_start : wished;
      chosen = lowest((preferred & at_end) != 0 ? preferred & at_end : preferred);
    } else {
      const std::span<const Register> order = registers_.of(type).order;
      const auto found = std::ranges::find_if(
          order, [&](Register reg) { return is_free(reg) && (usable & bit(reg)) != 0; });
      if (found == order.end()) {
        return false;
      }
      chosen = *found;
    }

    used_by_locals_ |= bit(chosen);
    occupancy_.claim(chosen, head, Owner{value});
    if (tail.bits != 0) {
      occupancy_.claim(chosen, tail, Owner{value});
    }
    for (OperandId use = last_use; use != no_operand; use = liveness_.previous_use(use)) {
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
    const uint64_t priority = is_sparse(segments_[id]) ? 0 : segments_[id].length + 1;
    queue_.push(priority << id_bits | raw(id));
  }

  void drain_queue() {
    while (!queue_.empty()) {
      const SegmentId id{static_cast<uint32_t>(queue_.top())};
      queue_.pop();
      place(id);
    }
  }

  const RegisterClass& class_of(const Segment& segment) const {
    return registers_.of(bundles_.all[segment.bundle].type);
  }

  RegisterSet registers_for(ir::Type type) const { return is_integer(type) ? general_ : vector_; }

  RegisterSet unused_callee_saved() const { return registers_.callee_saved & ~used_; }

  float cost_of_using(Register reg) const {
    return (unused_callee_saved() & bit(reg)) != 0 ? new_callee_saved_cost : 0;
  }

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
    if (const RegisterSet free = occupancy_.free_among(candidates, footprint); free != 0) {
      const bool has_choice = !std::has_single_bit(free);
      assign(id, has_choice ? highest(free, affinities(segment), segment) : lowest(free),
             footprint);
    } else if (segment.uses.empty()) {
      replace_by(id, {}, no_register);
    } else if (!evict_for(id, candidates, footprint)) {
      split(id, footprint);
    }
  }

  // For each register, the cost of the moves that it would save.
  Scores affinities(const Segment& segment) const {
    Scores scores{};
    for (const Use& use : segment.uses) {
      for (RegisterSet rest = wishes(use.operand, instruction_at(use.from)); rest != 0;
           rest &= rest - 1) {
        scores[raw(lowest(rest))] += use.spill_cost;
      }
    }
    const float at_edges = function_.frequency(map_.block_at(segment.ranges.front().from)) / 2;
    const auto favour = [&](const Bundle& bundle) {
      if (bundle.hint != no_register) {
        scores[raw(bundle.hint)] += at_edges;
      }
    };
    favour(bundles_.all[segment.bundle]);
    for (const BundleId partner : bundles_.partners_of(bundles_.all[segment.bundle])) {
      favour(bundles_.all[partner]);
    }
    return scores;
  }

  Register highest(RegisterSet candidates, const Scores& scores, const Segment& segment) const {
    Register best = no_register;
    float best_score = -infinite;
    for (const Register reg : class_of(segment).order) {
      const float score = scores[raw(reg)] - cost_of_using(reg);
      if ((candidates & bit(reg)) != 0 && score > best_score) {
        best = reg;
        best_score = score;
      }
    }
    return best;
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
        victims_.push_back(id);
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
      const float cost = cost_of_using(reg) + taken_frequency(reg, footprint, least);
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
  int64_t long_searches_;  // What is left for them, in instructions.
  int64_t effort_;
  IndexList<SegmentId, Segment> segments_;
  std::priority_queue<uint64_t, List<uint64_t>> queue_;
  List<Patch> footprint_;  // Of the segment that is being placed.
  List<Patch> victims_footprint_;
  List<SegmentId> victims_;
  List<SegmentId> cheapest_victims_;
  uint32_t pricing_ = 0;
  RegisterSet used_ = 0;  // By any segment, though it may have been evicted since.
  RegisterSet used_by_locals_ = 0;
};

}  // namespace

Allocation allocate(MachineFunction& function, const RegisterFile& registers) {
  return Allocator{function, registers}.run();
}

}  // namespace backstop::jit::regalloc
