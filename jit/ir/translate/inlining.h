// Which calls are replaced by the callee's body.
//
// LLVM has already inlined what it could see. What is left are small functions from other
// translation units, and the substitute bodies of imports such as invoke_*. The growth of a
// function is linear in its size, and the choice depends on nothing but the module and its
// profiles.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/module/module.h"

namespace backstop::jit::ir {

// How often a call is likely to run.
enum class CallSite : uint8_t { cold, ordinary, in_a_loop, hot };

// For a call that the profile has seen so many times. A larger callee must earn its place with
// more.
bool is_hot(float heat, size_t callee_size);

// Decides for the calls of one compilation.
class InliningPolicy {
 public:
  InliningPolicy(const rt::Module& module, rt::FunctionIndex caller);

  // If true, the callee is charged to the caller's budget.
  bool admit(rt::FunctionIndex callee, CallSite site);

 private:
  const rt::Module& module_;
  size_t budget_;  // In bytes of Wasm.
};

}  // namespace backstop::jit::ir
