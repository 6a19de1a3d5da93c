
#include "jit/opt/passes.h"

namespace backstop::jit::opt {

using namespace ir;

void remove_dead_code(Function& function) {
  IndexList<Value, uint8_t> is_live(function.nodes.size());
  List<Value> worklist;
  const auto keep = [&](Value value) {
    if (is_live[value] == 0) {
      is_live[value] = 1;
      worklist.push_back(value);
    }
  };

  for (const Block& block : function.blocks) {
    for (const Value value : block.nodes) {
      if (is_observable(function.nodes[value])) {
        keep(value);
      }
    }
    while (!worklist.empty()) {
      const Value value = worklist.back();
      worklist.pop_back();
      for (const Value operand : function.operands(value)) {
        keep(operand);
      }
    }
  }

  const auto is_dead = [&](Value value) { return is_live[value] == 0; };
  for (Block& block : function.blocks) {
    std::erase_if(block.phis, is_dead);
    std::erase_if(block.nodes, is_dead);
  }
}

}  // namespace backstop::jit::opt
