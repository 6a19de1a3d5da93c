#include "jit/code/block_chains.h"

#include <algorithm>
#include <tuple>

namespace backstop::jit {
namespace {

using namespace ir;

// Where frequencies are close, the order that LLVM chose wins.
constexpr float old_neighbour_bonus = 1.1F;
// Falling through saves a jump's instruction as well as its detour.
constexpr float jump_bonus = 1.2F;
constexpr float least_usual_frequency = 1.0F / 16;

class Chains {
 public:
  Chains(const Function& graph, const BlockLayout& layout)
      : graph_(graph), layout_(layout), links_(graph.blocks.size()) {
    for (const BlockId id : layout.order) {
      links_[id].other_end = id;
    }
    for (const Edge& edge : edges_by_weight()) {
      join(edge.from, edge.to);
    }
  }

  List<BlockId> order() const {
    List<BlockId> usual;
    List<BlockId> rare;
    for (const BlockId first : layout_.order) {
      if (links_[first].has_previous) {
        continue;
      }
      List<BlockId>& list = is_rare_chain(first) ? rare : usual;
      for (BlockId id = first; id != no_block; id = links_[id].next) {
        list.push_back(id);
      }
    }
    usual.insert(usual.end(), rare.begin(), rare.end());
    return usual;
  }

 private:
  struct Edge {
    float weight;
    BlockId from;
    BlockId to;
  };

  struct Link {
    BlockId next = no_block;
    BlockId other_end = no_block;  // Valid at either end of a chain.
    bool has_previous = false;
  };

  List<Edge> edges_by_weight() const {
    List<Edge> edges;
    for (size_t position = 0; position < layout_.order.size(); ++position) {
      const bool is_last = position + 1 == layout_.order.size();
      add_edges(layout_.order[position], is_last ? no_block : layout_.order[position + 1], edges);
    }
    std::ranges::sort(edges, {}, [](const Edge& edge) {
      return std::tuple{-edge.weight, edge.from, edge.to};
    });
    return edges;
  }

  void add_edges(BlockId from, BlockId old_next, List<Edge>& edges) const {
    const Block& block = graph_.blocks[from];
    const Op exit = graph_.nodes[block.terminator()].op;
    if (exit == Op::jump_table) {
      return;
    }
    for (const BlockId successor : block.successors) {
      const BlockId to = layout_.destinations[successor];
      if (block.is_cold != graph_.blocks[to].is_cold) {
        continue;
      }
      float weight =
          exit == Op::jump ? block.frequency * jump_bonus : graph_.blocks[successor].frequency;
      weight *= to == old_next ? old_neighbour_bonus : 1;
      edges.push_back({weight, from, to});
    }
  }

  void join(BlockId last, BlockId first) {
    if (links_[last].next != no_block || links_[first].has_previous ||
        first == layout_.order.front() || links_[last].other_end == first) {
      return;
    }
    const BlockId start = links_[last].other_end;
    const BlockId end = links_[first].other_end;
    links_[last].next = first;
    links_[first].has_previous = true;
    links_[start].other_end = end;
    links_[end].other_end = start;
  }

  bool is_rare_chain(BlockId first) const {
    for (BlockId id = first; id != no_block; id = links_[id].next) {
      const Block& block = graph_.blocks[id];
      const bool is_rare = block.is_cold || block.frequency < least_usual_frequency;
      if (!is_rare || id == layout_.order.front()) {
        return false;
      }
    }
    return true;
  }

  const Function& graph_;
  const BlockLayout& layout_;
  IndexList<BlockId, Link> links_;
};

}  // namespace

void chain_blocks(const Function& graph, BlockLayout& layout) {
  layout.order = Chains{graph, layout}.order();
}

}  // namespace backstop::jit
