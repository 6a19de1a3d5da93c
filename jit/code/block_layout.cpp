#include "jit/code/block_layout.h"

#include <algorithm>

namespace backstop::jit {
namespace {

using namespace ir;

IndexVector<BlockId, BlockId> find_destinations(const regalloc::MachineFunction& function,
                                                const regalloc::Allocation& allocation) {
  const Function& graph = function.graph;
  IndexVector<BlockId, BlockId> destinations(graph.blocks.size());
  for (uint32_t number = graph.blocks.size(); number-- > 0;) {
    const BlockId id{number};
    const Block& block = graph.blocks[id];
    const regalloc::MachineBlock& code = function.blocks[id];
    // Every cycle has a header, so keeping those keeps an empty loop from vanishing.
    const bool is_empty = block.successors.size() == 1 && code.first == code.last &&
                          allocation.moves_before(code.last).empty() &&
                          graph.loops[block.loop].header != id;
    const BlockId next = is_empty ? block.successors.front() : id;
    destinations[id] = next > id ? destinations[next] : next;
  }
  return destinations;
}

}  // namespace

BlockLayout lay_out_blocks(const regalloc::MachineFunction& function,
                           const regalloc::Allocation& allocation) {
  const Function& graph = function.graph;
  BlockLayout layout{{}, find_destinations(function, allocation)};
  const auto leads_to = [&](BlockId from, BlockId to) {
    const List<BlockId>& successors = graph.blocks[from].successors;
    return successors.size() <= 2 && std::ranges::any_of(successors, [&](BlockId successor) {
             return layout.destinations[successor] == to;
           });
  };

  std::vector<BlockId> edges;
  std::vector<BlockId> cold;
  // The most frequent edge block that is waiting for each target.
  IndexVector<BlockId, BlockId> waiting(graph.blocks.size(), no_block);
  for (const BlockId id : graph.blocks.indices()) {
    const Block& block = graph.blocks[id];
    if (layout.destinations[id] != id) {
      continue;
    }
    if (block.is_cold) {
      cold.push_back(id);
      continue;
    }
    const BlockId target = block.is_edge ? layout.destinations[block.successors.front()] : id;
    if (target > id && !graph.blocks[target].is_cold) {
      BlockId moved_away = id;
      if (waiting[target] == no_block ||
          graph.blocks[waiting[target]].frequency <= block.frequency) {
        std::swap(waiting[target], moved_away);
      }
      if (moved_away != no_block) {
        edges.push_back(moved_away);
      }
      continue;
    }
    if (waiting[id] != no_block) {
      const bool is_in_the_way =
          leads_to(layout.order.back(), id) && !leads_to(layout.order.back(), waiting[id]);
      (is_in_the_way ? edges : layout.order).push_back(waiting[id]);
    }
    layout.order.push_back(id);
  }
  layout.order.insert(layout.order.end(), edges.begin(), edges.end());
  layout.order.insert(layout.order.end(), cold.begin(), cold.end());
  return layout;
}

}  // namespace backstop::jit
