#include <algorithm>

#include "jit/opt/passes.h"

namespace backstop::jit::opt {
namespace {

using namespace ir;

// Finds natural loops by walking back from their back edges. Inner loops come first, and are then
// stepped over as a whole, so each block is visited once.
class LoopFinder {
 public:
  explicit LoopFinder(Function& function) : function_(function) {
    function.loops = {};
    add_loop(entry_block);
  }

  void run() {
    for (uint32_t number = function_.blocks.size(); number-- > 0;) {
      const BlockId header{number};
      for (const BlockId predecessor : function_.blocks[header].predecessors) {
        if (predecessor >= header) {
          worklist_.push_back(predecessor);
        }
      }
      if (!worklist_.empty()) {
        fill(add_loop(header));
      }
    }
    for (uint32_t number = function_.loops.size(); number-- > 1;) {
      Loop& loop = function_.loops[LoopId{number}];
      loop.depth = function_.loops[loop.parent].depth + 1;
      function_.loops[loop.parent].is_innermost = false;
      function_.loop_depth = std::max(function_.loop_depth, loop.depth);
    }
  }

 private:
  LoopId add_loop(BlockId header) {
    const LoopId loop = function_.loops.append({.header = header});
    outermost_.append(loop);
    function_.blocks[header].loop = loop;
    return loop;
  }

  LoopId outermost(LoopId loop) {
    while (outermost_[loop] != loop) {
      loop = outermost_[loop] = outermost_[outermost_[loop]];
    }
    return loop;
  }

  void fill(LoopId loop) {
    while (!worklist_.empty()) {
      Block* block = &function_.blocks[worklist_.back()];
      worklist_.pop_back();
      if (block->loop == function_body) {
        block->loop = loop;
      } else if (const LoopId inner = outermost(block->loop); inner != loop) {
        function_.loops[inner].parent = loop;
        outermost_[inner] = loop;
        block = &function_.blocks[function_.loops[inner].header];
      } else {
        continue;
      }
      worklist_.insert(worklist_.end(), block->predecessors.begin(), block->predecessors.end());
    }
  }

  Function& function_;
  IndexList<LoopId, LoopId> outermost_;
  List<BlockId> worklist_;
};

}  // namespace

void find_loops(Function& function) {
  LoopFinder{function}.run();
}

}  // namespace backstop::jit::opt
