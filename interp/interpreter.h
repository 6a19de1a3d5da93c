// The interpreter as the rest of the engine sees it.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "runtime/exec/profile.h"
#include "runtime/exec/tier.h"
#include "runtime/store/context.h"

namespace backstop::interp {

struct FunctionCode;

// The slot code of one module, translated on first call. Thread-safe.
class ModuleCode {
 public:
  // `module` and `policy` outlive this. Without a policy, nothing is counted.
  ModuleCode(const rt::Module& module, rt::CodeOptions options, rt::TierUpPolicy* policy);
  ~ModuleCode();
  ModuleCode(const ModuleCode&) = delete;
  ModuleCode& operator=(const ModuleCode&) = delete;

  // Sets `data`, and `invoke` to interp::invoke.
  void bind(rt::FunctionInstance& function);

  // What has been counted so far.
  rt::Profile profile(rt::FunctionIndex function) const;

  // The rest is for the interpreter itself.
  const rt::Module& module() const { return module_; }
  const rt::CodeOptions& options() const { return options_; }
  rt::TierUpPolicy* policy() const { return policy_; }
  FunctionCode& code(rt::FunctionIndex function);
  // False if there is no memory for it.
  bool translate(rt::FunctionIndex function) noexcept;

 private:
  const rt::Module& module_;
  rt::CodeOptions options_;
  rt::TierUpPolicy* policy_;
  std::vector<FunctionCode> functions_;
  std::mutex publishing_;
};

// Interprets a bound function, whatever its `invoke` is now. A callee runs in the same activation
// if its `invoke` is this function, and otherwise through rt::call. When the outermost frame
// tail-calls such a callee, other than a host function, that is left to the caller as
// Outcome::tail_call.
rt::Outcome invoke(rt::Context& context, rt::FunctionInstance& callee,
                   rt::Instance* caller) noexcept;

}  // namespace backstop::interp
