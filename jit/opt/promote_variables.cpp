// Phis go on the iterated dominance frontier of a variable's assignments, pruned by its liveness;
// then a walk of the dominator tree renames.
//
// A variable that is live across very many blocks for each access stays in the frame: the allocator
// would put it there, after paying for each of those blocks. Frontiers, phis and live ranges can
// still grow with the square of a function's size, so they are counted, and past a budget all
// remaining variables stay in the frame.

#include <algorithm>
#include <utility>

#include "jit/ir/buckets.h"
#include "jit/ir/dominators.h"
#include "jit/ir/predecessors.h"
#include "jit/opt/frame_variables.h"
#include "jit/opt/passes.h"

namespace backstop::jit::opt {
namespace {

using namespace ir;

constexpr Variable no_variable{UINT32_MAX};
constexpr int64_t least_sparse_blocks = 128;
constexpr int64_t sparse_blocks_per_access = 32;
constexpr uint32_t usual_nodes_per_access = 4;
constexpr int64_t least_budget = 20'000;
constexpr int64_t budget_per_node = 12;

class Promotion {
 public:
  explicit Promotion(Function& function)
      : function_(function),
        dominators_(function),
        predecessors_(flat_predecessors(function)),
        marks_(function.blocks.size()),
        budget_(least_budget + budget_per_node * function.nodes.size()) {}

  void run() {
    find_accesses();
    find_frontiers();
    find_blocks_in_loops();
    for (const Variable variable : function_.variables.indices()) {
      if (!reads_[variable].empty() && !writes_[variable].empty()) {
        decide(variable);
      }
    }
    keep_in_frame(function_, unpromoted_);
    rename();
  }

 private:
  // Each member names the last variable for which it held in the block.
  struct Marks {
    Variable writes = no_variable;
    Variable is_live_in = no_variable;
    Variable has_phi = no_variable;
  };

  struct Edge {
    BlockId target;
    uint32_t position;  // Among the target's predecessors.
  };

  void find_accesses() {
    IndexList<Variable, BlockId> last_written(function_.variables.size(), no_block);
    reads_.reserve(function_.nodes.size() / usual_nodes_per_access);
    writes_.reserve(function_.nodes.size() / usual_nodes_per_access);
    for (const BlockId id : function_.blocks.indices()) {
      for (const Value value : function_.blocks[id].nodes) {
        const Node& node = function_.nodes[value];
        if (node.op == Op::get_variable && last_written[node.variable()] != id) {
          reads_.add(node.variable(), id);
        } else if (node.op == Op::set_variable && last_written[node.variable()] != id) {
          writes_.add(node.variable(), id);
          last_written[node.variable()] = id;
        }
      }
    }
    reads_.seal(function_.variables.size());
    writes_.seal(function_.variables.size());
  }

  void find_frontiers() {
    IndexList<BlockId, BlockId> last_added(function_.blocks.size(), no_block);
    frontiers_.reserve(size_t{2} * function_.blocks.size());
    for (const BlockId id : function_.blocks.indices()) {
      if (predecessors_[id].size() < 2) {
        continue;
      }
      for (BlockId runner : predecessors_[id]) {
        for (; runner != dominators_.immediate(id) && last_added[runner] != id && --budget_ >= 0;
             runner = dominators_.immediate(runner)) {
          frontiers_.add(runner, id);
          last_added[runner] = id;
        }
      }
    }
    frontiers_.seal(function_.blocks.size());
  }

  // Counts a block that merely lies between a header and its back edge, too.
  void find_blocks_in_loops() {
    is_in_loop_.resize(function_.blocks.size());
    BlockId last_latch = entry_block;
    for (const BlockId id : function_.blocks.indices()) {
      for (const BlockId predecessor : predecessors_[id]) {
        last_latch = predecessor >= id ? std::max(last_latch, predecessor) : last_latch;
      }
      is_in_loop_[raw(id)] = id != entry_block && id <= last_latch;
    }
  }

  void decide(Variable variable) {
    const std::span<const BlockId> reads = reads_[variable];
    const std::span<const BlockId> writes = writes_[variable];
    const auto is_sparse = [&](int64_t live_blocks) {
      return live_blocks > least_sparse_blocks &&
             live_blocks > sparse_blocks_per_access * (std::ssize(reads) + std::ssize(writes));
    };
    const bool is_invariant =
        writes.size() == 1 && std::ranges::all_of(reads, [&](BlockId read) {
          return read != writes.front() && dominators_.dominates(writes.front(), read);
        });
    if (budget_ < 0 || (is_invariant && is_sparse(raw(reads.back()) - raw(writes.front())))) {
      unpromoted_.push_back({variable, !is_invariant});
      return;
    }

    const int64_t live_blocks = mark_liveness(variable);
    budget_ -= live_blocks;
    const auto is_in_loop = [&](BlockId block) -> bool { return is_in_loop_[raw(block)]; };
    if (is_sparse(live_blocks) && std::ranges::none_of(writes, is_in_loop)) {
      unpromoted_.push_back({variable, marks_[entry_block].is_live_in == variable});
    } else if (!is_invariant) {
      place_phis(variable);
    }
  }

  // Returns the number of blocks into which it is live.
  int64_t mark_liveness(Variable variable) {
    int64_t count = 0;
    for (const BlockId block : writes_[variable]) {
      marks_[block].writes = variable;
    }
    worklist_.assign(reads_[variable].begin(), reads_[variable].end());
    for (const BlockId block : worklist_) {
      marks_[block].is_live_in = variable;
    }
    while (!worklist_.empty()) {
      const BlockId block = worklist_.back();
      worklist_.pop_back();
      ++count;
      for (const BlockId predecessor : predecessors_[block]) {
        Marks& marks = marks_[predecessor];
        if (marks.writes != variable && marks.is_live_in != variable) {
          marks.is_live_in = variable;
          worklist_.push_back(predecessor);
        }
      }
    }
    return count;
  }

  void place_phis(Variable variable) {
    worklist_.assign(writes_[variable].begin(), writes_[variable].end());
    while (!worklist_.empty()) {
      const BlockId block = worklist_.back();
      worklist_.pop_back();
      for (const BlockId merge : frontiers_[block]) {
        --budget_;
        Marks& marks = marks_[merge];
        if (marks.has_phi == variable || marks.is_live_in != variable) {
          continue;
        }
        marks.has_phi = variable;
        inputs_.resize(function_.blocks[merge].predecessors.size());
        budget_ -= std::ssize(inputs_);
        const Node phi{
            .op = Op::phi, .type = function_.variables[variable], .immediate = raw(variable)};
        function_.blocks[merge].phis.push_back(function_.add(phi, inputs_));
        worklist_.push_back(merge);
      }
    }
  }

  void rename() {
    Buckets<BlockId, BlockId> children;
    children.reserve(function_.blocks.size());
    for (const BlockId id : function_.blocks.indices()) {
      const Block& block = function_.blocks[id];
      if (id != entry_block) {
        children.add(dominators_.immediate(id), id);
      }
      for (uint32_t edge = 0; !block.phis.empty() && edge < block.predecessors.size(); ++edge) {
        phi_edges_.add(block.predecessors[edge], {id, edge});
      }
    }
    children.seal(function_.blocks.size());
    phi_edges_.seal(function_.blocks.size());
    current_.resize(function_.variables.size(), no_value);
    replacements_.resize(function_.nodes.size(), no_value);

    struct Visit {
      BlockId block;
      size_t assignments;  // The length of the log when its dominator was done.
    };
    List<Visit> pending{{entry_block, 0}};
    while (!pending.empty()) {
      const Visit visit = pending.back();
      pending.pop_back();
      for (; log_.size() > visit.assignments; log_.pop_back()) {
        current_[log_.back().first] = log_.back().second;
      }
      rename_block(visit.block);
      for (const BlockId child : children[visit.block]) {
        pending.push_back({child, log_.size()});
      }
    }
  }

  void rename_block(BlockId id) {
    Block& block = function_.blocks[id];
    for (const Value phi : block.phis) {
      assign(function_.nodes[phi].variable(), phi);
    }
    std::erase_if(block.nodes, [&](Value value) { return rename_node(value); });
    for (const Edge& edge : phi_edges_[id]) {
      for (const Value phi : function_.blocks[edge.target].phis) {
        const Value input = read(function_.nodes[phi].variable());
        function_.operands(phi)[edge.position] = input;
      }
    }
  }

  // True if the node is no longer needed.
  bool rename_node(Value value) {
    for (Value& operand : function_.operands(value)) {
      const Value replacement = replacements_[operand];
      operand = replacement != no_value ? replacement : operand;
    }
    const Node& node = function_.nodes[value];
    if (node.op == Op::get_variable) {
      replacements_[value] = read(node.variable());
      return true;
    }
    if (node.op == Op::set_variable) {
      assign(node.variable(), function_.operand(value, 0));
      return true;
    }
    return false;
  }

  void assign(Variable variable, Value value) {
    log_.emplace_back(variable, std::exchange(current_[variable], value));
  }

  Value read(Variable variable) {
    if (current_[variable] == no_value) {
      current_[variable] = function_.zero(function_.variables[variable]);
    }
    return current_[variable];
  }

  Function& function_;
  Dominators dominators_;
  Predecessors predecessors_;
  IndexList<BlockId, Marks> marks_;
  int64_t budget_;
  List<bool> is_in_loop_;
  List<FrameVariable> unpromoted_;
  Buckets<Variable, BlockId> reads_;  // Only those that no write in the same block precedes.
  Buckets<Variable, BlockId> writes_;
  Buckets<BlockId, BlockId> frontiers_;
  Buckets<BlockId, Edge> phi_edges_;
  List<BlockId> worklist_;
  List<Value> inputs_;
  IndexList<Variable, Value> current_;
  List<std::pair<Variable, Value>> log_;  // What each assignment replaced.
  IndexList<Value, Value> replacements_;
};

}  // namespace

void promote_variables(Function& function) {
  Promotion{function}.run();
}

}  // namespace backstop::jit::opt
