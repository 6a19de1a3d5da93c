// One sweep from the last node to the first, in which every use comes before its definition but for
// the inputs of a loop's phis. Those are simply kept: promote_variables makes no dead phi, and few
// die afterwards.

#include <algorithm>

#include "jit/opt/passes.h"

namespace backstop::jit::opt {
namespace {

using namespace ir;

class Sweep {
 public:
  explicit Sweep(Function& function) : function_(function), is_live_(function.nodes.size()) {}

  void run() {
    for (const BlockId id : function_.blocks.indices()) {
      const Block& block = function_.blocks[id];
      if (!block.phis.empty() && block.predecessors.back() >= id) {
        std::ranges::for_each(block.phis, [this](Value phi) { keep(phi); });
      }
    }
    for (uint32_t number = function_.blocks.size(); number-- > 0;) {
      Block& block = function_.blocks[BlockId{number}];
      sweep(block.nodes);
      sweep(block.phis);
    }
  }

 private:
  void keep(Value value) {
    is_live_[value] = 1;
    for (const Value operand : function_.operands(value)) {
      is_live_[operand] = 1;
    }
  }

  void sweep(List<Value>& values) {
    bool has_dead = false;
    for (auto value = values.rbegin(); value != values.rend(); ++value) {
      if (is_live_[*value] != 0 || is_observable(function_.nodes[*value])) {
        keep(*value);
      } else {
        has_dead = true;
      }
    }
    if (has_dead) {
      std::erase_if(values, [this](Value value) { return is_live_[value] == 0; });
    }
  }

  Function& function_;
  IndexList<Value, uint8_t> is_live_;
};

}  // namespace

void remove_dead_code(Function& function) {
  Sweep{function}.run();
}

}  // namespace backstop::jit::opt
