// Follows a profile (runtime/exec/profile.h) through a body, to say how often each place has run.
//
// Counts are those of the function's own profile, in which all its callers are mixed.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "runtime/exec/profile.h"

namespace backstop::jit::ir {

class Flow {
 public:
  // For the function that is compiled.
  explicit Flow(rt::Profile profile) : profile_(std::move(profile)), runs_(profile_.runs) {}
  // For one that is inlined where `caller` is now.
  Flow(rt::Profile profile, const Flow& caller) : Flow(std::move(profile)) {
    scale_ = std::min(caller.heat() / static_cast<float>(std::max(runs_, 1U)), most_scale);
    is_call_avoided_ = caller.is_avoided();
  }

  const rt::Profile& profile() const { return profile_; }
  uint32_t runs() const { return runs_; }
  // The runs of this place while the function that is compiled was profiled.
  float heat() const { return scale_ * static_cast<float>(runs_); }
  // Whether several calls have all kept away from here. A first call may just not have come so far.
  bool is_avoided() const {
    constexpr uint32_t several_calls = 4;
    return is_call_avoided_ || (runs_ == 0 && profile_.runs >= several_calls);
  }

  void continue_with(uint32_t runs) { runs_ = runs; }
  // These two give the runs that go elsewhere.
  uint32_t leave() { return std::exchange(runs_, 0); }
  uint32_t pass(rt::CodeOffset branch) {
    const uint32_t arriving = std::exchange(runs_, profile_.count_at(branch));
    return arriving - std::min(arriving, runs_);
  }

 private:
  // A callee's profile stops when it is compiled, so a call may have run more often than its
  // callee.
  static constexpr float most_scale = 1000;

  rt::Profile profile_;
  uint32_t runs_;
  float scale_ = 1;
  bool is_call_avoided_ = false;
};

}  // namespace backstop::jit::ir
