#include "jit/regalloc/splitter.h"

#include <algorithm>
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

// Calls `visit(block, range, uses)` for the part of each range in each block.
template <typename Visit>
void for_each_block(const MachineFunction& function, const CodeMap& map, const Segment& segment,
                    Visit visit) {
  std::span<const Use> uses = segment.uses;
  for (Range rest : segment.ranges) {
    for (uint32_t number = raw(map.block_at(rest.from)); rest.from < rest.to; ++number) {
      const Position end = std::min(rest.to, end_of(function.blocks[BlockId{number}]));
      visit(BlockId{number}, Range{std::exchange(rest.from, end), end, rest.value},
            take_before(uses, end));
    }
  }
}

}  // namespace

void Splitter::Gathered::add(const Range& range, std::span<const Use> within) {
  if (!ranges.empty() && ranges.back().to == range.from && ranges.back().value == range.value) {
    ranges.back().to = range.to;
  } else {
    ranges.append(range);
  }
  for (const Use& use : within) {
    uses.append(use);
  }
}

ir::LoopId Splitter::enclosing_loop(const Segment& segment) const {
  const ir::Function& graph = function_.graph;
  ir::LoopId common = function_.blocks[map_.block_at(segment.ranges.front().from)].loop;
  for (const Range& range : segment.ranges) {
    for (Position from = range.from; from < range.to;) {
      const BlockId block = map_.block_at(from);
      for (ir::LoopId other = function_.blocks[block].loop; common != other;) {
        ir::LoopId& deeper = graph.loops[common].depth > graph.loops[other].depth ? common : other;
        deeper = graph.loops[deeper].parent;
      }
      if (common == ir::function_body) {
        return common;
      }
      from = map_.next_change_of_loop(block);
    }
  }
  return common;
}

// The loop directly within `parent` that holds `loop`, or `parent` if they are the same.
ir::LoopId Splitter::child_around(ir::LoopId parent, ir::LoopId loop) const {
  while (loop != parent && function_.graph.loops[loop].parent != parent) {
    loop = function_.graph.loops[loop].parent;
  }
  return loop;
}

std::span<const Part> Splitter::around_loops(const Segment& segment) {
  const ir::Function& graph = function_.graph;
  parts_.clear();
  // Each level of nesting costs a pass over the segment.
  constexpr uint32_t deepest_loop = 32;
  const auto loop_of = [&](const Use& use) {
    return function_.blocks[map_.block_at(use.from)].loop;
  };
  const auto is_in_loop = [&](const Use& use) { return loop_of(use) != ir::function_body; };
  if (graph.loop_depth > deepest_loop || std::ranges::none_of(segment.uses, is_in_loop)) {
    return {};
  }

  // Group 0 takes the ranges outside the loops, and those in loops without a use.
  const ir::LoopId enclosing = enclosing_loop(segment);
  group_of_loop_.resize(graph.loops.size(), 0);
  grouped_loops_.assign(1, enclosing);
  for (const Use& use : segment.uses) {
    const ir::LoopId loop = child_around(enclosing, loop_of(use));
    if (loop != enclosing && group_of_loop_[loop] == 0) {
      group_of_loop_[loop] = static_cast<uint32_t>(grouped_loops_.size());
      grouped_loops_.push_back(loop);
    }
  }
  if (grouped_loops_.size() == 1) {
    return {};
  }

  groups_.resize(std::max(groups_.size(), grouped_loops_.size()));
  std::span<const Use> uses = segment.uses;
  for (Range rest : segment.ranges) {
    while (rest.from < rest.to) {
      const BlockId block = map_.block_at(rest.from);
      const Position end = std::min(rest.to, map_.next_change_of_loop(block));
      groups_[group_of_loop_[child_around(enclosing, function_.blocks[block].loop)]].add(
          {std::exchange(rest.from, end), end, rest.value}, take_before(uses, end));
    }
  }
  for (const ir::LoopId loop : grouped_loops_) {
    take_part(groups_[std::exchange(group_of_loop_[loop], 0)], /*is_region=*/false);
  }
  return parts_;
}

bool Splitter::is_blocked(Position from, Position to) const {
  return (obstacles_.calls && map_.has_call(from, to)) ||
         (from < obstacles_.cut && obstacles_.cut < to) ||
         (obstacles_.reg != no_register && !occupancy_.is_free(obstacles_.reg, from, to));
}

void Splitter::weigh(BlockId id, const Range& range, std::span<const Use> uses) {
  const MachineBlock& block = function_.blocks[id];
  const float frequency = block.frequency;
  const bool enters = range.from == start_of(block);
  const bool leaves = range.to == end_of(block);
  if (uses.empty() && enters && leaves && !is_blocked(range.from, range.to)) {
    region_->tie(region_->entry(id), region_->exit(id), frequency);
    return;
  }
  if (enters) {
    const bool helps = !uses.empty() && !is_blocked(range.from, uses.front().to);
    region_->pull(region_->entry(id), helps ? uses.front().spill_cost : -frequency);
  }
  if (leaves) {
    const bool helps = !uses.empty() && !is_blocked(uses.back().from, range.to);
    region_->pull(region_->exit(id), helps ? uses.back().spill_cost : -frequency);
  }
}

std::span<const Part> Splitter::around(const Segment& segment, Obstacles obstacles) {
  obstacles_ = obstacles;
  if (!region_) {
    region_.emplace(function_);
  }
  region_->clear();
  for_each_block(function_, map_, segment,
                 [&](BlockId id, const Range& range, auto uses) { weigh(id, range, uses); });
  region_->solve();

  parts_.clear();
  for_each_block(function_, map_, segment, [&](BlockId id, const Range& range, auto uses) {
    const MachineBlock& block = function_.blocks[id];
    const bool enters =
        range.from == start_of(block) && region_->is_in_register(region_->entry(id));
    const bool leaves = range.to == end_of(block) && region_->is_in_register(region_->exit(id));
    if (!uses.empty()) {
      carve(range, uses, enters, leaves);
    } else if (enters && leaves && !is_blocked(range.from, range.to)) {
      in_region_.add(range, {});
    }
  });
  take_part(in_region_, /*is_region=*/true);
  return parts_;
}

std::span<const Part> Splitter::locally(const Segment& segment) {
  const bool is_one_run = segment.block_count == 1 && !segment.crosses_call;
  obstacles_ = {.calls = true, .cut = is_one_run ? widest_gap(segment.uses) : 0};
  parts_.clear();
  auto range = segment.ranges.begin();
  for (std::span<const Use> uses = segment.uses; !uses.empty();) {
    const Position from = uses.front().from;
    range = std::ranges::upper_bound(range, segment.ranges.end(), from, {}, &Range::to);
    const Position end = std::min(range->to, end_of(function_.blocks[map_.block_at(from)]));
    carve({from, end, range->value}, take_before(uses, end), false, false);
  }
  return parts_;
}

// For a range within one block. `enters` and `leaves` say whether the region reaches its two ends.
void Splitter::carve(const Range& range, std::span<const Use> uses, bool enters, bool leaves) {
  for (size_t first = 0, end = 1; first < uses.size(); first = end++) {
    while (end < uses.size() && (uses[end].from == uses[end - 1].from ||
                                 !is_blocked(uses[end - 1].from, uses[end].to))) {
      ++end;
    }
    const std::span<const Use> run = uses.subspan(first, end - first);
    const bool from_entry = enters && first == 0 && !is_blocked(range.from, run.front().to);
    const bool to_exit = leaves && end == uses.size() && !is_blocked(run.back().from, range.to);
    const Range piece{from_entry ? range.from : run.front().from,
                      to_exit ? range.to : run.back().to, range.value};
    const auto needs_register = [&](const Use& use) {
      return function_.operands[use.operand].needs_register;
    };
    if (from_entry || to_exit) {
      in_region_.add(piece, run);
    } else if (run.front().from != run.back().from || std::ranges::any_of(run, needs_register)) {
      parts_.append({Arena::copy<Range>({&piece, 1}), run});
    }
  }
}

void Splitter::take_part(Gathered& gathered, bool is_region) {
  if (!gathered.ranges.empty()) {
    parts_.append(
        {Arena::copy<Range>(gathered.ranges), Arena::copy<Use>(gathered.uses), is_region});
  }
  gathered.ranges.clear();
  gathered.uses.clear();
}

}  // namespace backstop::jit::regalloc
