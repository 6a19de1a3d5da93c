// An estimate of how often each block runs, from the shape of the code and from the profile.
//
// A block's share is the chance that it runs in one pass through its loops; its frequency is that
// share times the iterations of each of them. The exits of a loop divide its header's share, so
// code after a loop is as hot as code before it.
//
// A profile covers only a function's first moments. So the guess from the shape always keeps a part
// of the weight: a large one at a jump table, whose cases come and go with a program's phases.

#include <algorithm>

#include "jit/opt/passes.h"

namespace backstop::jit::opt {
namespace {

using namespace ir;

constexpr float usual_iterations = 8;
constexpr float most_iterations = 64;
constexpr float least_guessed_runs = 2;
constexpr float doubt_of_branch = 1.0F / 32;
constexpr float doubt_of_table = 1.0F / 2;
constexpr uint32_t deepest_counted_loop = 8;
constexpr float cold_weight = 1.0F / 256;
// Of two paths, one that calls at once is more often the slow one.
constexpr float calling_weight = 0.5F;
// A long run of early exits says little about how cold the code after it is.
constexpr float least_warm_share = 1.0F / 1024;
constexpr float least_share = 1e-6F;

void mark_cold_blocks(Function& function) {
  for (uint32_t number = function.blocks.size(); number-- > 1;) {
    Block& block = function.blocks[BlockId{number}];
    const Op exit = function.nodes[block.terminator()].op;
    const auto is_cold_and_later = [&](BlockId successor) {
      return raw(successor) > number && function.blocks[successor].is_cold;
    };
    block.is_cold |=
        block.successors.empty()
            ? exit == Op::trap || exit == Op::unwind
            : std::all_of(block.successors.begin(), block.successors.end(), is_cold_and_later);
  }
  for (const BlockId id : function.blocks.indices()) {
    Block& block = function.blocks[id];
    const auto is_cold_or_later = [&](BlockId predecessor) {
      return predecessor >= id || function.blocks[predecessor].is_cold;
    };
    // Time spent in a loop counts, however the loop was reached.
    const bool is_header = function.loops[block.loop].header == id;
    block.is_cold =
        !is_header && (block.is_cold || std::all_of(block.predecessors.begin(),
                                                    block.predecessors.end(), is_cold_or_later));
  }
}

class Estimate {
 public:
  explicit Estimate(Function& function)
      : function_(function),
        weights_(function.blocks.size(), 1),
        shares_(function.blocks.size()),
        loops_(function.loops.size()) {}

  void run() {
    for (const BlockId id : function_.blocks.indices()) {
      weigh_edges(function_.blocks[id]);
    }
    shares_[entry_block] = 1;
    for (const BlockId id : function_.blocks.indices()) {
      settle(id);
      spread(id);
    }
  }

 private:
  struct LoopFacts {
    float exit_weight = 0;
    float iterations = usual_iterations;
    float repeats = 1;  // Those, times the iterations of the loops around it.
  };

  std::span<const uint32_t> counts_of(const Block& block) const {
    return std::span{function_.counts}.subspan(block.first_count);
  }

  // No edge is critical, so the weight of one out of a branch can be kept with its target.
  void weigh_edges(const Block& block) {
    const bool is_counted = block.first_count != not_counted;
    if (block.successors.size() > 1) {
      for (const BlockId successor : block.successors) {
        weights_[successor] = guessed_weight(successor);
      }
      if (is_counted) {
        add_counts(block);
      }
    } else if (is_counted) {
      count_iterations(block);
    }
    for (const BlockId successor : block.successors) {
      if (const LoopId left = outermost_left(block, successor); left != function_body) {
        loops_[left].exit_weight += weights_[successor];
      }
    }
  }

  void add_counts(const Block& block) {
    const std::span<const uint32_t> counts = counts_of(block);
    float counted = 0;
    float guessed = 0;
    for (size_t edge = 0; edge < block.successors.size(); ++edge) {
      counted += static_cast<float>(counts[edge]);
      guessed += weights_[block.successors[edge]];
    }
    const float doubt = block.successors.size() > 2 ? doubt_of_table : doubt_of_branch;
    const float scale = (least_guessed_runs + doubt * counted) / guessed;
    for (size_t edge = 0; edge < block.successors.size(); ++edge) {
      float& weight = weights_[block.successors[edge]];
      weight = static_cast<float>(counts[edge]) + scale * weight;
    }
  }

  // The guess counts as one more entry.
  void count_iterations(const Block& before_loop) {
    const BlockId header = before_loop.successors.front();
    const LoopId loop = function_.blocks[header].loop;
    if (function_.loops[loop].header == header) {
      const auto entries = static_cast<float>(counts_of(before_loop)[0]);
      const auto iterations = static_cast<float>(counts_of(before_loop)[1]);
      loops_[loop].iterations =
          std::clamp((iterations + usual_iterations) / (entries + 1), 1.0F, most_iterations);
    }
  }

  // The outermost loop that an edge leaves, or function_body.
  LoopId outermost_left(const Block& source, BlockId target) const {
    if (source.loop == function_body || source.loop == function_.blocks[target].loop) {
      return function_body;
    }
    const Loop& entered = function_.loops[function_.blocks[target].loop];
    const bool is_entry = entered.header == target && entered.parent == source.loop;
    LoopId left = function_body;
    uint32_t steps = 0;
    for (LoopId loop = source.loop;
         !is_entry && function_.loops[loop].depth > entered.depth && steps++ < deepest_counted_loop;
         loop = function_.loops[loop].parent) {
      left = loop;
    }
    return left;
  }

  float guessed_weight(BlockId target) const {
    const Block& block = function_.blocks[target];
    if (block.is_cold) {
      return cold_weight;
    }
    // The range check before a jump table is one case among many.
    if (function_.nodes[block.terminator()].op == Op::jump_table && block.nodes.size() == 1) {
      return static_cast<float>(block.successors.size());
    }
    const auto calls = [&](Value value) { return is_call(function_.nodes[value].op); };
    return std::any_of(block.nodes.begin(), block.nodes.end(), calls) ? calling_weight : 1;
  }

  void settle(BlockId id) {
    Block& block = function_.blocks[id];
    const Loop& loop = function_.loops[block.loop];
    const BlockId header = loop.header == id ? function_.loops[loop.parent].header : loop.header;
    const float whole = shares_[header];
    const float least =
        block.is_cold ? least_share : std::max(whole * least_warm_share, least_share);
    shares_[id] = std::clamp(shares_[id], least, std::max(whole, least));
    LoopFacts& facts = loops_[block.loop];
    if (loop.header == id && id != entry_block) {
      const float iterations = loop.depth <= deepest_counted_loop ? facts.iterations : 1;
      facts.repeats = loops_[loop.parent].repeats * iterations;
    }
    block.frequency = shares_[id] * facts.repeats;
  }

  void spread(BlockId id) {
    const Block& block = function_.blocks[id];
    float staying_weight = 0;
    for (const BlockId successor : block.successors) {
      // Without a count, a way out is taken to be rare.
      if (block.first_count != not_counted || outermost_left(block, successor) == function_body) {
        staying_weight += weights_[successor];
      }
    }
    for (const BlockId successor : block.successors) {
      const LoopId left = outermost_left(block, successor);
      if (left != function_body) {
        const float whole = shares_[function_.loops[left].header];
        shares_[successor] +=
            whole * weights_[successor] / std::max(loops_[left].exit_weight, 1.0F);
      } else if (successor > id) {
        shares_[successor] += shares_[id] * weights_[successor] / staying_weight;
      }
    }
  }

  Function& function_;
  IndexList<BlockId, float> weights_;
  IndexList<BlockId, float> shares_;
  IndexList<LoopId, LoopFacts> loops_;
};

}  // namespace

void estimate_frequencies(Function& function) {
  mark_cold_blocks(function);
  Estimate{function}.run();
}

}  // namespace backstop::jit::opt
