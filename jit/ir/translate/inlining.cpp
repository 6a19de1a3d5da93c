#include "jit/ir/translate/inlining.h"

#include <algorithm>
#include <array>

namespace backstop::jit::ir {
namespace {

using rt::raw;

// The largest callees in bytes of Wasm, for each kind of CallSite. A call costs little beside a
// body that calls or loops itself, and inlining it frees no registers for the caller.
constexpr std::array<size_t, 4> largest_simple{12, 40, 160, 400};
constexpr std::array<size_t, 4> largest_other{0, 12, 40, 200};
constexpr size_t largest_substitute = 160;

constexpr size_t budget_for_any_function = 1000;
constexpr size_t budget_per_byte = 2;
// A few bytes can declare thousands of locals, each of which would be cleared at the call.
constexpr size_t most_locals = 32;

}  // namespace

bool is_hot(float heat, size_t callee_size) {
  constexpr size_t least_heat = 40;
  return heat >= static_cast<float>(std::max(least_heat, callee_size));
}

InliningPolicy::InliningPolicy(const rt::Module& module, rt::FunctionIndex caller)
    : module_(module),
      budget_(budget_for_any_function + budget_per_byte * module.functions[caller].body.size()) {}

bool InliningPolicy::admit(rt::FunctionIndex callee, CallSite site) {
  const rt::Function& function = module_.functions[callee];
  const size_t size = function.body.size();
  const auto& limits = function.calls_or_loops ? largest_other : largest_simple;
  const size_t largest = function.is_substitute ? largest_substitute : limits[raw(site)];
  // An inlined tail call would need a frame.
  if (size > std::min(largest, budget_) || function.has_tail_calls ||
      function.local_count > most_locals) {
    return false;
  }
  budget_ -= size;
  return true;
}

}  // namespace backstop::jit::ir
