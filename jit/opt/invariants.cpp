// Hoists what does not change out of inner loops.
//
// LLVM has hoisted what it could see, so this finds little: the bounds of memories and tables,
// globals, and what has become invariant by inlining. Each value that it hoists takes a register
// throughout the loop, so it takes few, and none from a loop that usually makes a call.

#include <algorithm>

#include "jit/ir/integer_ops.h"
#include "jit/opt/passes.h"
#include "jit/opt/places.h"

namespace backstop::jit::opt {
namespace {

using namespace ir;

constexpr uint32_t most_hoisted = 6;
// Runs of a block for each run of the one before its loop.
constexpr float least_gain = 4;
constexpr float most_calls_per_iteration = 1.0F / 16;

class Hoisting {
 public:
  explicit Hoisting(Function& function)
      : function_(function), loop_of_(function.nodes.size()), loops_(function.loops.size()) {}

  void run() {
    for (const Block& block : function_.blocks) {
      survey(block);
    }
    for (Block& block : function_.blocks) {
      if (const BlockId before = preheader_for(block); before != no_block) {
        std::erase_if(block.nodes, [&](Value value) { return hoist(value, block.loop, before); });
      }
    }
  }

 private:
  struct LoopFacts {
    float calls = 0;
    bool writes_anything = false;
    bool writes_globals = false;
    uint32_t hoisted = 0;
  };

  void survey(const Block& block) {
    LoopFacts& facts = loops_[block.loop];
    for (const Value phi : block.phis) {
      loop_of_[phi] = block.loop;
    }
    for (const Value value : block.nodes) {
      const Op op = function_.nodes[value].op;
      loop_of_[value] = block.loop;
      facts.calls += is_call(op) ? block.frequency : 0;
      if (op == Op::store) {
        facts.writes_globals |= area_of(function_, value) == Area::instance;
      } else {
        facts.writes_anything |= has_any(op, effect::writes);
      }
    }
  }

  // Where the block's invariants go, if they are worth moving.
  BlockId preheader_for(const Block& block) const {
    const Loop& loop = function_.loops[block.loop];
    const Block& header = function_.blocks[loop.header];
    if (block.loop == function_body || !loop.is_innermost ||
        loops_[block.loop].calls > most_calls_per_iteration * header.frequency) {
      return no_block;
    }
    const BlockId before = header.predecessors[0];
    const bool is_only_way_in = header.predecessors[1] >= loop.header;
    const bool gains = block.frequency >= least_gain * function_.blocks[before].frequency;
    return is_only_way_in && gains ? before : no_block;
  }

  // It must be safe even where the loop would not have run it.
  bool can_move(Value value, const LoopFacts& facts) const {
    const Node& node = function_.nodes[value];
    if (node.op == Op::load) {
      // Where another thread may grow a memory, every loop has a poll, which counts as writing.
      const Area area = area_of(function_, value);
      return !facts.writes_anything &&
             (area == Area::extents || (area == Area::instance && !facts.writes_globals));
    }
    // A division relies on the checks before it, and a comparison belongs beside its branch.
    return node.op == Op::numeric && rt::info(node.opcode).effects == rt::Effects::pure &&
           !is_comparison(node);
  }

  bool hoist(Value value, LoopId loop, BlockId before) {
    LoopFacts& facts = loops_[loop];
    const auto varies = [&](Value operand) { return loop_of_[operand] == loop; };
    if (facts.hoisted == most_hoisted || std::ranges::any_of(function_.operands(value), varies) ||
        !can_move(value, facts)) {
      return false;
    }
    ++facts.hoisted;
    loop_of_[value] = function_.blocks[before].loop;
    List<Value>& nodes = function_.blocks[before].nodes;
    nodes.insert(nodes.end() - 1, value);
    return true;
  }

  Function& function_;
  IndexList<Value, LoopId> loop_of_;
  IndexList<LoopId, LoopFacts> loops_;
};

}  // namespace

void hoist_invariants(Function& function) {
  if (function.loops.size() > 1) {
    Hoisting{function}.run();
  }
}

}  // namespace backstop::jit::opt
