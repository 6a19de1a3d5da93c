#include <utility>

#include "jit/ir/buckets.h"
#include "jit/opt/passes.h"

namespace backstop::jit::opt {

using namespace ir;

void split_critical_edges(Function& function) {
  struct Split {
    BlockId target;
    BlockId middle;
  };
  const uint32_t count = function.blocks.size();
  Buckets<BlockId, Split> splits;
  splits.reserve(count);
  function.blocks.reserve(2 * count);
  for (const BlockId target : rt::IndexRange<BlockId>{count}) {
    const size_t edge_count = function.blocks[target].predecessors.size();
    for (size_t edge = 0; edge_count > 1 && edge < edge_count; ++edge) {
      const BlockId source = function.blocks[target].predecessors[edge];
      if (function.blocks[source].successors.size() == 1) {
        continue;
      }
      const BlockId middle = function.add_block();
      Block& block = function.blocks[middle];
      block.is_edge = true;
      block.predecessors.push_back(source);
      block.successors.push_back(target);
      block.nodes.push_back(function.add({.op = Op::jump}));
      function.blocks[target].predecessors[edge] = middle;
      splits.add(source, {target, middle});
    }
  }
  splits.seal(count);

  List<BlockId> order;
  order.reserve(function.blocks.size());
  IndexList<BlockId, BlockId> by_way_of(count, no_block);
  for (const BlockId source : rt::IndexRange<BlockId>{count}) {
    order.push_back(source);
    for (const Split& split : splits[source]) {
      order.push_back(split.middle);
      by_way_of[split.target] = split.middle;
    }
    for (BlockId& successor : function.blocks[source].successors) {
      if (by_way_of[successor] != no_block) {
        successor = std::exchange(by_way_of[successor], no_block);
      }
    }
  }
  function.renumber(order);
}

}  // namespace backstop::jit::opt
