#include "jit/arm64/select/torn_stores.h"

#include <algorithm>

#include "jit/ir/dominators.h"
#include "jit/ir/known_bits.h"

namespace backstop::jit::arm64 {
namespace {

using namespace ir;

// From `block` on, so many bytes after an index are known to lie in memory 0.
struct Reached {
  BlockId block = no_block;
  uint64_t end = 0;
};

}  // namespace

List<Value> find_stores_that_may_tear(const Function& function) {
  const Dominators dominators{function};
  IndexList<Value, Reached> reached(function.nodes.size());
  List<Value> stores;
  for (const BlockId id : function.blocks.indices()) {
    for (const Value value : function.blocks[id].nodes) {
      const Node& access = function.nodes[value];
      if (!access.may_fault) {
        continue;
      }
      const Value index = function.operand(value, 1);
      const uint8_t size = rt::info(access.opcode).access_size;
      const uint64_t end = access.immediate + size;
      if (function.nodes[function.operand(value, 0)].op == Op::memory_base) {
        Reached& known = reached[index];
        if (known.end >= end && dominators.dominates(known.block, id)) {
          continue;
        }
        known = {id, end};
      }
      const bool is_aligned =
          ((possible_bits(function, index) | access.immediate) & (size - 1)) == 0;
      if (access.op == Op::store && !is_aligned) {
        stores.push_back(value);
      }
    }
  }
  std::ranges::sort(stores);
  return stores;
}

}  // namespace backstop::jit::arm64
