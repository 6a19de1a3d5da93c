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
// The ranges that careful splitting may visit for each one in the function. The rest is local.
constexpr int64_t effort_per_range = 24;
constexpr size_t sparse_ranges_per_use = 24;
// A search for a register takes time in proportion to the segment's length. Long ones may together
// be this many times as long as the function, and the rest are split without a search.
constexpr int64_t searches_per_instruction = 256;
constexpr size_t long_instructions_per_use = 256;

using Scores = std::array<float, register_count>;

class Allocator {
 public:
  Allocator(MachineFunction& function, const RegisterFile& registers)
      : function_(function),
        registers_(registers),
        general_(registers.general.all()),
        vector_(registers.vector.all()),
        liveness_(find_liveness(function)),
        bundles_(coalesce(function, liveness_)),
        occupancy_(function, general_ | vector_),
        splitter_(function, occupancy_),
        long_searches_(searches_per_instruction * function.instructions.size()) {}

  Allocation run() {
    // Long segments go first, since they are the hardest to place. Those within a block then go in
    // code order, which colours intervals well and lets a result follow its operand.
    List<SegmentId> local;
    segments_.reserve(bundles_.all.size() * 2);
    for (const BundleId bundle : bundles_.all.indices()) {
      const SegmentId id =
          add_segment(bundle, bundles_.all[bundle].ranges, bundles_.all[bundle].uses);
      effort_ += effort_per_range * std::ssize(segments_[id].ranges);
      if (segments_[id].ranges.size() == 1 && !segments_[id].crosses_call) {
        local.push_back(id);
      } else {
        enqueue(id);
      }
    }
    drain_queue();
    for (const SegmentId id : local) {
      place(id);
      drain_queue();
    }
    return resolve(function_, registers_, liveness_, bundles_, segments_);
  }

 private:
  SegmentId add_segment(BundleId bundle, std::span<const Range> ranges, std::span<const Use> uses) {
    const SegmentId id = segments_.append({.ranges = ranges, .uses = uses, .bundle = bundle});
    Segment& segment = segments_[id];
    segment.cover = cover_of(ranges);
    float use_cost = 0;
    float reload_cost = 0;
    for_each_range(segment, [&](const Range& range, std::span<const Use> within) {
      segment.length += (range.to - range.from) / positions_per_instruction;
      for (const Use& use : within) {
        use_cost += use.spill_cost;
      }
      if (occupancy_.has_call(range.from, range.to)) {
        segment.crosses_call = true;
        reload_cost += function_.frequency(range.block) * interrupted_runs(range, within);
      }
    });
    // Around calls the value can be stored and reloaded instead, at about twice the reloads' cost.
    segment.benefit = segment.crosses_call ? std::min(use_cost, 2 * reload_cost) : use_cost;
    segment.weight = is_minimal(segment)
                         ? infinite
                         : segment.benefit / (static_cast<float>(segment.length) + length_bias);
    return id;
  }

  std::span<const Range> cover_of(std::span<const Range> ranges) {
    // Occupancy finds a claim by searching back to its start.
    constexpr Position longest = 1024;
    if (ranges.size() == 1) {
      return ranges;
    }
    cover_.assign(1, ranges.front());
    for (const Range& range : ranges.subspan(1)) {
      if (cover_.back().to == range.from && range.to - cover_.back().from <= longest) {
        cover_.back().to = range.to;
      } else {
        cover_.push_back(range);
      }
    }
    return Arena::copy<Range>(cover_);
  }

  // It passes through so many blocks for each use that no register is worth a search.
  static bool is_sparse(const Segment& segment) {
    return segment.ranges.size() > sparse_ranges_per_use * (segment.uses.size() + 1);
  }

  static bool is_long(const Segment& segment) {
    return segment.length > long_instructions_per_use * (segment.uses.size() + 1);
  }

  float interrupted_runs(const Range& range, std::span<const Use> uses) const {
    uint32_t count = 0;
    Position from = range.from;
    for (const Use& use : uses) {
      count += occupancy_.has_call(from, use.from) ? 1 : 0;
      from = use.from;
    }
    return static_cast<float>(count + (occupancy_.has_call(from, range.to) ? 1 : 0));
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

  void enqueue(SegmentId id) { queue_.emplace(segments_[id].length, id); }

  void drain_queue() {
    while (!queue_.empty()) {
      const SegmentId id = queue_.top().second;
      queue_.pop();
      place(id);
    }
  }

  const RegisterClass& class_of(const Segment& segment) const {
    return registers_.of(bundles_.all[segment.bundle].type);
  }

  RegisterSet registers_for(const Segment& segment) const {
    return is_integer(bundles_.all[segment.bundle].type) ? general_ : vector_;
  }

  RegisterSet unused_callee_saved() const { return registers_.callee_saved & ~used_; }

  void place(SegmentId id) {
    const Segment& segment = segments_[id];
    function_.graph.budget.note_progress(segment.ranges.size());
    if (is_long(segment)) {
      long_searches_ -= segment.length;
    }
    if (is_long(segment) && long_searches_ < 0) {
      return replace_by(id, splitter_.locally(segment), no_register);
    }
    RegisterSet candidates = registers_for(segment);
    if (segment.crosses_call) {
      candidates &= segment.benefit > new_callee_saved_cost ? registers_.callee_saved
                                                            : registers_.callee_saved & used_;
    }
    RegisterSet free = candidates;
    for (auto range = segment.cover.begin(); free != 0 && range != segment.cover.end(); ++range) {
      free = occupancy_.free_among(free, range->from, range->to);
    }

    if (free != 0) {
      assign(id, highest(free, affinities(segment), segment));
    } else if (segment.uses.empty()) {
      segments_[id].state = Segment::State::spilled;
    } else if (!evict_for(id, candidates)) {
      split(id);
    }
  }

  // For each register, the cost of the moves that it would save.
  Scores affinities(const Segment& segment) const {
    Scores scores{};
    const auto favour = [&](Location location, float amount) {
      if (location.is_register()) {
        scores[raw(location.reg())] += amount;
      }
    };
    for (const Use& use : segment.uses) {
      const Operand& operand = function_.operands[use.operand];
      const std::span<const Operand> siblings = function_.operands_of(instruction_at(use.from));
      favour(operand.hint, use.spill_cost);
      if (operand.is_tied) {
        const Operand& result = siblings.front();
        favour(result.location == Location{} ? result.hint : result.location, use.spill_cost);
      } else if (operand.role == Role::def) {
        for (const Operand& sibling : siblings) {
          favour(sibling.is_tied ? sibling.location : Location{}, use.spill_cost);
        }
      }
    }
    const float at_edges = function_.frequency(segment.ranges.front().block) / 2;
    favour(bundles_.all[segment.bundle].hint, at_edges);
    constexpr size_t most_partners = 8;
    const std::span<const BundleId> partners = bundles_.partners[segment.bundle];
    for (const BundleId partner : partners.first(std::min(partners.size(), most_partners))) {
      favour(bundles_.all[partner].hint, at_edges);
    }
    return scores;
  }

  Register highest(RegisterSet candidates, const Scores& scores, const Segment& segment) const {
    Register best = no_register;
    float best_score = -infinite;
    for (const Register reg : class_of(segment).order) {
      const float score =
          scores[raw(reg)] - ((unused_callee_saved() & bit(reg)) != 0 ? new_callee_saved_cost : 0);
      if ((candidates & bit(reg)) != 0 && score > best_score) {
        best = reg;
        best_score = score;
      }
    }
    return best;
  }

  void assign(SegmentId id, Register reg) {
    Segment& segment = segments_[id];
    segment.state = Segment::State::in_register;
    segment.reg = reg;
    bundles_.all[segment.bundle].hint = reg;
    used_ |= bit(reg);
    for (const Range& range : segment.cover) {
      occupancy_.claim(reg, range.from, range.to, id);
    }
    for (const Use& use : segment.uses) {
      function_.operands[use.operand].location = reg;
    }
  }

  // The price of clearing `reg` for the segment, if it is below `limit`; the owners go to
  // `victims_`. A segment that crosses calls has a cheap alternative, so it must be worth more
  // than all its victims together; any other need only be denser than each.
  std::optional<float> eviction_price(const Segment& segment, Register reg, float limit) {
    victims_.clear();
    ++pricing_;
    float price = 0;
    for (const Range& range : segment.cover) {
      for (Position from = range.from; from < range.to;) {
        const std::optional<Occupancy::Claim> claim = occupancy_.first_claim(reg, from, range.to);
        if (!claim) {
          break;
        }
        from = claim->to;
        if (claim->owner == Occupancy::immovable || segments_[claim->owner].weight == infinite) {
          return std::nullopt;
        }
        if (std::exchange(segments_[claim->owner].last_priced, pricing_) != pricing_) {
          const Segment& victim = segments_[claim->owner];
          victims_.push_back(claim->owner);
          price = segment.crosses_call ? price + victim.benefit : std::max(price, victim.weight);
        }
        if (price >= limit || (segment.weight != infinite && victims_.size() > most_victims)) {
          return std::nullopt;
        }
      }
    }
    return price;
  }

  bool evict_for(SegmentId id, RegisterSet candidates) {
    const Segment& segment = segments_[id];
    if (segment.weight != infinite &&
        (segment.times_evicted >= most_evictions || effort_ < 0 || is_sparse(segment))) {
      return false;
    }
    float limit = segment.crosses_call ? segment.benefit : segment.weight;
    Register best = no_register;
    for (RegisterSet rest = candidates; rest != 0; rest &= rest - 1) {
      if (const std::optional<float> price = eviction_price(segment, lowest(rest), limit)) {
        best = lowest(rest);
        limit = *price;
      }
    }
    if (best == no_register) {
      return false;
    }

    eviction_price(segment, best, infinite);
    for (const SegmentId victim : victims_) {
      evict(victim);
    }
    assign(id, best);
    return true;
  }

  void evict(SegmentId id) {
    Segment& segment = segments_[id];

    for (const Range& range : segment.cover) {
      occupancy_.release(segment.reg, range.from, range.to);
    }
    effort_ -= std::ssize(segment.ranges);
    segment.state = Segment::State::waiting;
    segment.times_evicted = std::min<uint8_t>(segment.times_evicted + 1, most_evictions);
    enqueue(id);
  }

  // The register that is taken least often within the segment; or, if calls alone are a smaller
  // obstacle than that, no register, and the region competes for one afterwards.
  Obstacles least_obstacles(const Segment& segment) const {
    const RegisterSet all = registers_for(segment);
    Scores scores{};
    float call_cost = 0;
    for (const Range& range : segment.ranges) {
      const float frequency = function_.frequency(range.block);
      const bool has_call = occupancy_.has_call(range.from, range.to);
      const RegisterSet free = occupancy_.free_among(has_call ? all & registers_.callee_saved : all,
                                                     range.from, range.to);
      call_cost += has_call ? frequency : 0;
      for (RegisterSet rest = all & ~free; rest != 0; rest &= rest - 1) {
        scores[raw(lowest(rest))] -= frequency;
      }
    }
    const Register best =
        highest(segment.crosses_call ? all & ~unused_callee_saved() : all, scores, segment);
    const bool is_callee_saved = (registers_.callee_saved & bit(best)) != 0;
    if (segment.crosses_call && (!is_callee_saved || -scores[raw(best)] >= call_cost)) {
      return {.calls = true};
    }
    return {.calls = !is_callee_saved, .reg = best};
  }

  void split(SegmentId id) {
    const Segment segment = segments_[id];
    effort_ -= std::ssize(segment.ranges);

    Obstacles obstacles;
    std::span<const Part> parts;
    const bool is_careful = segment.ranges.size() > 1 && effort_ >= 0;
    if (is_careful) {
      parts = splitter_.around_loops(segment);
    }
    if (parts.empty() && is_careful && !is_sparse(segment)) {
      obstacles = least_obstacles(segment);
      parts = splitter_.around(segment, obstacles);
    } else if (parts.empty()) {
      parts = splitter_.locally(segment);
    }

    replace_by(id, parts, obstacles.reg);
  }

  // `region_register` is free for the part that is a region, if there is such a register.
  void replace_by(SegmentId id, std::span<const Part> parts, Register region_register) {
    const BundleId bundle = segments_[id].bundle;
    segments_[id].state = Segment::State::split;
    for (const Part& part : parts) {
      if (part.kind == Part::Kind::spilled) {
        segments_.append({part.ranges, part.uses, bundle, Segment::State::spilled});
        continue;
      }
      const SegmentId added = add_segment(bundle, part.ranges, part.uses);
      if (part.kind == Part::Kind::region && region_register != no_register) {
        assign(added, region_register);
      } else {
        enqueue(added);
      }
    }
  }

  MachineFunction& function_;
  const RegisterFile& registers_;
  RegisterSet general_;
  RegisterSet vector_;
  Liveness liveness_;
  Bundles bundles_;
  Occupancy occupancy_;
  Splitter splitter_;
  int64_t long_searches_;  // What is left for them, in instructions.
  IndexList<SegmentId, Segment> segments_;
  using Queued = std::pair<uint32_t, SegmentId>;
  std::priority_queue<Queued, List<Queued>> queue_;
  List<SegmentId> victims_;
  List<Range> cover_;
  uint32_t pricing_ = 0;
  RegisterSet used_ = 0;
  int64_t effort_ = 0;
};

}  // namespace

Allocation allocate(MachineFunction& function, const RegisterFile& registers) {
  return Allocator{function, registers}.run();
}

}  // namespace backstop::jit::regalloc
