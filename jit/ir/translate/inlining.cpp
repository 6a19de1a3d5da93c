#include "jit/ir/translate/inlining.h"

#include <algorithm>
#include <array>

#include "runtime/module/function_decoder.h"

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

bool calls_or_loops(rt::Opcode opcode) {
  using enum rt::Opcode;
  return opcode == call || opcode == call_indirect || opcode == call_ref || opcode == loop;
}

}  // namespace

CallSite profiled_site(float heat, size_t callee_size) {
  constexpr size_t least_hot = 40;
  if (heat >= static_cast<float>(std::max(least_hot, callee_size))) {
    return CallSite::hot;
  }
  return heat > 0 ? CallSite::ordinary : CallSite::cold;
}

InliningPolicy::InliningPolicy(const rt::Module& module, rt::FunctionIndex caller)
    : module_(module),
      budget_(budget_for_any_function + budget_per_byte * module.functions[caller].body.size()) {}

bool InliningPolicy::admit(rt::FunctionIndex callee, CallSite site) {
  const rt::Function& function = module_.functions[callee];
  const size_t size = function.body.size();
  const size_t largest = function.is_substitute ? largest_substitute : largest_simple[raw(site)];
  // An inlined tail call would need a frame.
  if (size > largest || size > budget_ || function.has_tail_calls) {
    return false;
  }
  const Body body = classify(callee);
  if (body == Body::many_locals || (body == Body::calls_or_loops && !function.is_substitute &&
                                    size > largest_other[raw(site)])) {
    return false;
  }
  budget_ -= size;
  return true;
}

InliningPolicy::Body InliningPolicy::classify(rt::FunctionIndex callee) {
  const auto [entry, is_new] = bodies_.try_emplace(callee, Body::simple);
  Body& body = entry->second;
  if (!is_new) {
    return body;
  }
  rt::FunctionDecoder decoder{module_, callee};
  if (decoder.locals().size() > most_locals) {
    return body = Body::many_locals;
  }
  while (const rt::Instruction* instruction = decoder.next()) {
    if (calls_or_loops(instruction->opcode)) {
      return body = Body::calls_or_loops;
    }
  }
  return body;
}

}  // namespace backstop::jit::ir
