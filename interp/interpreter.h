// The interpreter as the rest of the engine sees it.
#pragma once

#include <memory>

#include "runtime/exec/context.h"
#include "runtime/exec/tier.h"

namespace backstop::interp {

// The slot code of one module, translated on first call. Thread-safe.
class ModuleCode {
 public:
  // `module` and `policy` outlive this. Without a policy, nothing is counted.
  ModuleCode(const rt::Module& module, rt::CodeOptions options, rt::TierUpPolicy* policy);
  ~ModuleCode();

  // Sets `data`, and `invoke` to interp::invoke.
  void bind(rt::FunctionInstance& function);
};

// Interprets a bound function, whatever its `invoke` is now. A callee runs in the same activation
// if its `invoke` is this function, and otherwise through rt::call. When the outermost frame
// tail-calls such a callee, that is left to the caller as Outcome::tail_call.
rt::Outcome invoke(rt::Context& context, rt::FunctionInstance& callee,
                   rt::Instance* caller) noexcept;

}  // namespace backstop::interp
