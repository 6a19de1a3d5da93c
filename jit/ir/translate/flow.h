// Follows a profile (runtime/exec/profile.h) through a body, to say how often each place has run.
//
// Counts are those of the function's own profile, in which all its callers are mixed.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "runtime/exec/profile.h"

namespace backstop::jit::ir {

class Flow {
 public:
  // For the function that is compiled.
  explicit Flow(rt::Profile profile) : profile_(std::move(profile)), runs_(profile_.runs) {}
  // For one that is inlined where `caller` is now.
  Flow(rt::Profile profile, const Flow& caller) : Flow(std::move(profile)) {
    const std::optional<float> heat = caller.heat();
    scale_ = heat.value_or(0) / static_cast<float>(std::max(runs_, 1U));
    is_known_ = heat && (is_known_ || *heat == 0);
  }

  const rt::Profile& profile() const { return profile_; }
  uint32_t runs() const { return runs_; }
  // The runs of this place while the function that is compiled was profiled, if that is known.
  std::optional<float> heat() const {
    return is_known_ ? std::optional{scale_ * static_cast<float>(runs_)} : std::nullopt;
  }

  void continue_with(uint32_t runs) { runs_ = runs; }
  // These two give the runs that go elsewhere.
  uint32_t leave() { return std::exchange(runs_, 0); }
  uint32_t pass(rt::CodeOffset branch) {
    const uint32_t arriving = std::exchange(runs_, profile_.count_at(branch));
    return arriving - std::min(arriving, runs_);
  }

 private:
  rt::Profile profile_;
  uint32_t runs_;
  float scale_ = 1;
  bool is_known_ = profile_.runs != 0;
};

}  // namespace backstop::jit::ir
