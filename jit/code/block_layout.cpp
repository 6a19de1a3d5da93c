#include "jit/code/block_layout.h"

#include <algorithm>

#include "jit/code/block_chains.h"

namespace backstop::jit {
namespace {

using namespace ir;

IndexList<BlockId, BlockId> find_destinations(const regalloc::MachineFunction& function,
                                              const regalloc::Allocation& allocation) {
  const Function& graph = function.graph;
  IndexList<BlockId, BlockId> destinations(graph.blocks.size());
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

BlockId likely_successor(const Function& graph, BlockId id) {
  const List<BlockId>& successors = graph.blocks[id].successors;
  return std::ranges::max(successors, {},
                          [&](BlockId next) { return graph.blocks[next].frequency; });
}

IndexList<BlockId, BlockId> find_copies(const regalloc::MachineFunction& function,
                                        const regalloc::Allocation& allocation,
                                        const IndexList<BlockId, BlockId>& destinations) {
  constexpr uint32_t longest_dispatch = 24;
  constexpr size_t least_cases = 8;
  constexpr uint32_t longest_return = 3;

  const Function& graph = function.graph;
  IndexList<BlockId, BlockId> copies(graph.blocks.size(), no_block);
  List<BlockId> path;
  for (const BlockId first : graph.blocks.indices()) {
    if (graph.blocks[first].predecessors.size() < 2) {
      continue;
    }
    path.clear();
    uint32_t length = 0;
    for (BlockId id = first; length <= longest_dispatch;
         id = destinations[likely_successor(graph, id)]) {
      const regalloc::MachineBlock& code = function.blocks[id];
      const Block& block = graph.blocks[id];
      length += raw(code.last) + 1 - raw(code.first) + allocation.first_move[raw(code.last) + 1] -
                allocation.first_move[raw(code.first)];
      path.push_back(id);
      const Op exit = graph.nodes[block.terminator()].op;
      if (exit == Op::jump || exit == Op::branch) {
        continue;
      }
      const bool is_dispatch = block.successors.size() >= least_cases &&
                               block.loop != function_body && length <= longest_dispatch;
      if (is_dispatch || (exit == Op::ret && id == first && length <= longest_return)) {
        for (size_t step = 0; step < path.size(); ++step) {
          copies[path[step]] = path[std::min(step + 1, path.size() - 1)];
        }
      }
      break;
    }
  }
  return copies;
}

IndexList<LoopId, BlockId> find_loop_tops(const Function& graph, const BlockLayout& layout) {
  constexpr float least_frequency = 2;
  IndexList<LoopId, BlockId> tops(graph.loops.size(), no_block);
  for (const BlockId id : layout.order) {
    const Block& block = graph.blocks[id];
    const Loop& loop = graph.loops[block.loop];
    const float of_header = graph.blocks[loop.header].frequency;
    const bool is_busy = of_header >= least_frequency && 2 * block.frequency >= of_header;
    if (tops[block.loop] == no_block && loop.is_innermost && is_busy) {
      tops[block.loop] = id;
    }
  }
  return tops;
}

}  // namespace

BlockLayout lay_out_blocks(const regalloc::MachineFunction& function,
                           const regalloc::Allocation& allocation) {
  const Function& graph = function.graph;
  BlockLayout layout{{}, find_destinations(function, allocation), {}, {}};
  layout.copies = find_copies(function, allocation, layout.destinations);
  const auto leads_to = [&](BlockId from, BlockId to) {
    const List<BlockId>& successors = graph.blocks[from].successors;
    return successors.size() <= 2 && std::ranges::any_of(successors, [&](BlockId successor) {
             return layout.destinations[successor] == to;
           });
  };

  List<BlockId> edges;
  List<BlockId> cold;
  // The most frequent edge block that is waiting for each target.
  IndexList<BlockId, BlockId> waiting(graph.blocks.size(), no_block);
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
  if (graph.is_profiled) {
    chain_blocks(graph, layout);
  }
  layout.loop_tops = find_loop_tops(graph, layout);
  return layout;
}

}  // namespace backstop::jit
