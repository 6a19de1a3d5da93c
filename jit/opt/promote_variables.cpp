// Phis go on the iterated dominance frontier of a variable's assignments, pruned by its liveness;
// then a walk of the dominator tree renames.

#include <utility>
#include <vector>

#include "jit/ir/buckets.h"
#include "jit/ir/dominators.h"
#include "jit/opt/passes.h"

namespace backstop::jit::opt {
namespace {

using namespace ir;

constexpr Variable no_variable{UINT32_MAX};

Variable variable_of(const Node& node) {
  return Variable{static_cast<uint32_t>(node.immediate)};
}

class Promotion {
 public:
  explicit Promotion(Function& function)
      : function_(function),
        dominators_(immediate_dominators(function)),
        marks_(function.blocks.size()) {}

  void run() {
    find_accesses();
    find_frontiers();
    for (const Variable variable : function_.variables.indices()) {
      if (!reads_[variable].empty() && !writes_[variable].empty()) {
        mark_liveness(variable);
        place_phis(variable);
      }
    }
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
    IndexVector<Variable, BlockId> last_written(function_.variables.size(), no_block);
    for (const BlockId id : function_.blocks.indices()) {
      for (const Value value : function_.blocks[id].nodes) {
        const Node& node = function_.nodes[value];
        if (node.op == Op::get_variable && last_written[variable_of(node)] != id) {
          reads_.add(variable_of(node), id);
        } else if (node.op == Op::set_variable && last_written[variable_of(node)] != id) {
          writes_.add(variable_of(node), id);
          last_written[variable_of(node)] = id;
        }
      }
    }
    reads_.seal(function_.variables.size());
    writes_.seal(function_.variables.size());
  }

  void find_frontiers() {
    IndexVector<BlockId, BlockId> last_added(function_.blocks.size(), no_block);
    for (const BlockId id : function_.blocks.indices()) {
      for (BlockId runner : function_.blocks[id].predecessors) {
        for (; runner != dominators_[id] && last_added[runner] != id;
             runner = dominators_[runner]) {
          function_.budget.spend(WorkBudget::node_cost);
          frontiers_.add(runner, id);
          last_added[runner] = id;
        }
      }
    }
    frontiers_.seal(function_.blocks.size());
  }

  void mark_liveness(Variable variable) {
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
      function_.budget.spend(1);
      for (const BlockId predecessor : function_.blocks[block].predecessors) {
        Marks& marks = marks_[predecessor];
        if (marks.writes != variable && marks.is_live_in != variable) {
          marks.is_live_in = variable;
          worklist_.push_back(predecessor);
        }
      }
    }
  }

  void place_phis(Variable variable) {
    worklist_.assign(writes_[variable].begin(), writes_[variable].end());
    while (!worklist_.empty()) {
      const BlockId block = worklist_.back();
      worklist_.pop_back();
      for (const BlockId merge : frontiers_[block]) {
        Marks& marks = marks_[merge];
        if (marks.has_phi == variable || marks.is_live_in != variable) {
          continue;
        }
        marks.has_phi = variable;
        inputs_.resize(function_.blocks[merge].predecessors.size());
        const Node phi{
            .op = Op::phi, .type = function_.variables[variable], .immediate = raw(variable)};
        function_.blocks[merge].phis.push_back(function_.add(phi, inputs_));
        worklist_.push_back(merge);
      }
    }
  }

  void rename() {
    Buckets<BlockId, BlockId> children;
    for (const BlockId id : function_.blocks.indices()) {
      const Block& block = function_.blocks[id];
      if (id != entry_block) {
        children.add(dominators_[id], id);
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
    std::vector<Visit> pending{{entry_block, 0}};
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
      assign(variable_of(function_.nodes[phi]), phi);
    }
    std::erase_if(block.nodes, [&](Value value) { return rename_node(value); });
    for (const Edge& edge : phi_edges_[id]) {
      for (const Value phi : function_.blocks[edge.target].phis) {
        const Value input = read(variable_of(function_.nodes[phi]));
        function_.operands(phi)[edge.position] = input;
      }
    }
  }

  // True if the node is no longer needed.
  bool rename_node(Value value) {
    for (Value& operand : function_.operands(value)) {
      if (replacements_[operand] != no_value) {
        operand = replacements_[operand];
      }
    }
    const Node& node = function_.nodes[value];
    if (node.op == Op::get_variable) {
      replacements_[value] = read(variable_of(node));
      return true;
    }
    if (node.op == Op::set_variable) {
      assign(variable_of(node), function_.operand(value, 0));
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
  IndexVector<BlockId, BlockId> dominators_;
  IndexVector<BlockId, Marks> marks_;
  Buckets<Variable, BlockId> reads_;  // Only those that no write in the same block precedes.
  Buckets<Variable, BlockId> writes_;
  Buckets<BlockId, BlockId> frontiers_;
  Buckets<BlockId, Edge> phi_edges_;
  std::vector<BlockId> worklist_;
  std::vector<Value> inputs_;
  IndexVector<Variable, Value> current_;
  std::vector<std::pair<Variable, Value>> log_;  // What each assignment replaced.
  IndexVector<Value, Value> replacements_;
};

}  // namespace

void promote_variables(Function& function) {
  Promotion{function}.run();
}

}  // namespace backstop::jit::opt
