#include "jit/opt/passes.h"

#include "jit/ir/verifier.h"

namespace backstop::jit::opt {

void run_passes(ir::Function& function, bool verify) {
  for (const auto pass : {promote_variables, simplify, remove_dead_code, split_critical_edges,
                          reuse_tested_values, find_loops, estimate_frequencies}) {
    pass(function);
    function.budget.note_progress(function.nodes.size());
    if (verify) {
      ir::verify(function);
    }
  }
}

}  // namespace backstop::jit::opt
