#include "jit/opt/passes.h"

#include <array>

#include "jit/ir/verifier.h"

namespace backstop::jit::opt {
namespace {

struct Pass {
  void (*run)(ir::Function&);
  bool needs_profile = false;
};

constexpr std::array passes{
    Pass{promote_variables},
    Pass{find_wide_products},
    Pass{simplify},
    Pass{.run = remove_repeats, .needs_profile = true},
    Pass{.run = fold_displacements, .needs_profile = true},
    Pass{remove_dead_code},
    Pass{split_critical_edges},
    Pass{reuse_tested_values},
    Pass{find_loops},
    Pass{estimate_frequencies},
    Pass{.run = hoist_invariants, .needs_profile = true},
};

}  // namespace

void run_passes(ir::Function& function, bool verify) {
  for (const Pass& pass : passes) {
    if (pass.needs_profile && !function.is_profiled) {
      continue;
    }
    pass.run(function);
    function.budget.note_progress(function.nodes.size());
    if (verify) {
      ir::verify(function);
    }
  }
}

}  // namespace backstop::jit::opt
