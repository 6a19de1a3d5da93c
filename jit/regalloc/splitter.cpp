#include "jit/regalloc/splitter.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace backstop::jit::regalloc {
namespace {

// The position of the use after the widest gap, with a bias to the middle that keeps repeated
// halving from taking quadratic time. 0 if all uses are in one instruction.
Position widest_gap(std::span<const Use> uses) {
  Position cut = 0;
  uint64_t best = 0;
  for (size_t next = 1; next < uses.size(); ++next) {
    const uint64_t balance = std::min(next, uses.size() - next);
    const uint64_t score = (uses[next].from - uses[next - 1].from) * (balance + 2);
    if (score > best) {
      best = score;
      cut = uses[next].from;
    }
  }
  return cut;
}

}  // namespace

ir::LoopId Splitter::enclosing_loop(const Segment& segment) const {
  const ir::Function& graph = function_.graph;
  ir::LoopId common = function_.blocks[segment.ranges.front().block].loop;
  ir::LoopId previous = common;
  for (const Range& range : segment.ranges) {
    ir::LoopId other = function_.blocks[range.block].loop;
    if (std::exchange(previous, other) == other) {
      continue;
    }
    while (common != other && common != ir::function_body) {
      ir::LoopId& deeper = graph.loops[common].depth > graph.loops[other].depth ? common : other;
      deeper = graph.loops[deeper].parent;
    }
  }
  return common;
}

std::span<const Part> Splitter::around_loops(const Segment& segment) {
  const ir::Function& graph = function_.graph;
  parts_.clear();
  // Each level of nesting costs a pass over the segment.
  constexpr uint32_t deepest_loop = 32;
  if (graph.loops.size() == 1 || graph.loop_depth > deepest_loop) {
    return {};
  }
  const ir::LoopId enclosing = enclosing_loop(segment);
  // Most ranges are in the same loop as the one before.
  ir::LoopId last_asked = enclosing;
  ir::LoopId answer = enclosing;
  const auto inner_loop = [&](const Range& range) {
    if (const ir::LoopId loop = function_.blocks[range.block].loop; loop != last_asked) {
      last_asked = answer = loop;
      while (answer != enclosing && graph.loops[answer].parent != enclosing) {
        answer = graph.loops[answer].parent;
      }
    }
    return answer;
  };

  // Group 0 takes the ranges outside the loops, and those in loops without a use.
  group_of_loop_.resize(graph.loops.size(), 0);
  grouped_loops_.assign(1, enclosing);
  for_each_range(segment, [&](const Range& range, std::span<const Use> uses) {
    const ir::LoopId loop = uses.empty() ? enclosing : inner_loop(range);
    if (loop != enclosing && group_of_loop_[loop] == 0) {
      group_of_loop_[loop] = static_cast<uint32_t>(grouped_loops_.size());
      grouped_loops_.push_back(loop);
    }
  });
  if (grouped_loops_.size() == 1) {
    return {};
  }
  groups_.resize(std::max(groups_.size(), grouped_loops_.size()));
  for_each_range(segment, [&](const Range& range, std::span<const Use> uses) {
    Gathered& group = groups_[group_of_loop_[inner_loop(range)]];
    group.ranges.push_back(range);
    std::ranges::copy(uses, std::back_inserter(group.uses));
  });
  for (const ir::LoopId loop : grouped_loops_) {
    take_part(Part::Kind::open, groups_[std::exchange(group_of_loop_[loop], 0)]);
  }
  return parts_;
}

bool Splitter::is_blocked(Position from, Position to) const {
  return (obstacles_.calls && occupancy_.has_call(from, to)) ||
         (from < obstacles_.cut && obstacles_.cut < to) ||
         (obstacles_.reg != no_register &&
          occupancy_.free_among(bit(obstacles_.reg), from, to) == 0);
}

void Splitter::weigh(const Range& range, std::span<const Use> uses) {
  const MachineBlock& block = function_.blocks[range.block];
  const float frequency = function_.frequency(range.block);
  const bool enters = range.from == start_of(block);
  const bool leaves = range.to == end_of(block);
  if (uses.empty() && enters && leaves && !is_blocked(range.from, range.to)) {
    region_->tie(region_->entry(range.block), region_->exit(range.block), frequency);
    return;
  }
  if (enters) {
    const bool helps = !uses.empty() && !is_blocked(range.from, uses.front().to);
    region_->pull(region_->entry(range.block), helps ? uses.front().spill_cost : -frequency);
  }
  if (leaves) {
    const bool helps = !uses.empty() && !is_blocked(uses.back().from, range.to);
    region_->pull(region_->exit(range.block), helps ? uses.back().spill_cost : -frequency);
  }
}

std::span<const Part> Splitter::around(const Segment& segment, Obstacles obstacles) {
  obstacles_ = obstacles;
  if (!region_) {
    region_.emplace(function_.graph);
  }
  region_->clear();
  for_each_range(segment, [&](const Range& range, auto uses) { weigh(range, uses); });
  region_->solve();
  return carve(segment, true);
}

std::span<const Part> Splitter::locally(const Segment& segment) {
  const bool is_one_run = segment.ranges.size() == 1 && !segment.crosses_call;
  obstacles_ = {.calls = true, .cut = is_one_run ? widest_gap(segment.uses) : 0};
  return carve(segment, false);
}

std::span<const Part> Splitter::carve(const Segment& segment, bool has_region) {
  parts_.clear();
  for_each_range(segment, [&](const Range& range, std::span<const Use> uses) {
    const MachineBlock& block = function_.blocks[range.block];
    carve_range(range, uses,
                has_region && range.from == start_of(block) &&
                    region_->is_in_register(region_->entry(range.block)),
                has_region && range.to == end_of(block) &&
                    region_->is_in_register(region_->exit(range.block)));
  });
  take_part(Part::Kind::region, in_region_);
  take_part(Part::Kind::spilled, spilled_);
  return parts_;
}

// `enters` and `leaves` say whether the region reaches the two ends of the range.
void Splitter::carve_range(const Range& range, std::span<const Use> uses, bool enters,
                           bool leaves) {
  if (uses.empty()) {
    const bool passes = enters && leaves && !is_blocked(range.from, range.to);
    (passes ? in_region_ : spilled_).ranges.push_back(range);
    return;
  }

  Position covered = range.from;
  const auto spill_until = [&](Position end) {
    if (covered < end) {
      spilled_.ranges.push_back({covered, end, range.block, range.value});
    }
  };
  for (size_t first = 0, end = 1; first < uses.size(); first = end++) {
    while (end < uses.size() && (uses[end].from == uses[end - 1].from ||
                                 !is_blocked(uses[end - 1].from, uses[end].to))) {
      ++end;
    }
    const std::span<const Use> run = uses.subspan(first, end - first);
    const bool from_entry = enters && first == 0 && !is_blocked(range.from, run.front().to);
    const bool to_exit = leaves && end == uses.size() && !is_blocked(run.back().from, range.to);
    const bool wants_register =
        run.front().from != run.back().from || std::ranges::any_of(run, [&](const Use& use) {
          return function_.operands[use.operand].needs_register;
        });
    if (!from_entry && !to_exit && !wants_register) {
      spilled_.uses.insert(spilled_.uses.end(), run.begin(), run.end());
      continue;
    }

    const Range piece{from_entry ? range.from : run.front().from,
                      to_exit ? range.to : run.back().to, range.block, range.value};
    spill_until(piece.from);
    covered = piece.to;
    if (from_entry || to_exit) {
      in_region_.ranges.push_back(piece);
      in_region_.uses.insert(in_region_.uses.end(), run.begin(), run.end());
    } else {
      add_part(Part::Kind::open, {&piece, 1}, run);
    }
  }
  spill_until(range.to);
}

void Splitter::take_part(Part::Kind kind, Gathered& gathered) {
  add_part(kind, gathered.ranges, gathered.uses);
  gathered.ranges.clear();
  gathered.uses.clear();
}

void Splitter::add_part(Part::Kind kind, std::span<const Range> ranges, std::span<const Use> uses) {
  if (!ranges.empty()) {
    parts_.push_back({kind, Arena::copy(ranges), Arena::copy(uses)});
  }
}

}  // namespace backstop::jit::regalloc
