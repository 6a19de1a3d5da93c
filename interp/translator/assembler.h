// Lays steps out as slot code.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "interp/function_code.h"
#include "interp/translator/fusion.h"
#include "interp/translator/step.h"

namespace backstop::interp {

struct Assembly {
  std::vector<Word> words;
  std::vector<StepSite> sites;
  std::vector<uint32_t> landing_positions;  // One for each of StepList::landings.
  std::vector<Probe> count_probes;
  std::vector<Probe> callee_probes;
};

Assembly assemble(const StepList& list, std::span<const Fusion> fusions);

}  // namespace backstop::interp
