// LLVM has already inlined what it could see. What is left are small functions from other
// translation units, and the substitute bodies of imports such as invoke_*.

#include "jit/ir/translate/inlining.h"

#include "jit/ir/translate/translator.h"

namespace backstop::jit::ir {
namespace {

// Sizes of callees, in bytes of Wasm.
constexpr size_t small_anywhere = 40;
constexpr size_t small_in_a_loop = 160;
constexpr size_t small_substitute = 160;

constexpr uint32_t deepest_nesting = 4;
constexpr size_t most_locals = 32;

}  // namespace

uint32_t inlining_budget(size_t body_size) {
  constexpr size_t for_any_function = 1000;
  constexpr size_t per_byte = 2;
  return static_cast<uint32_t>(for_any_function + per_byte * body_size);
}

bool Translator::should_inline(rt::FunctionIndex callee) const {
  const rt::Function& function = module_.functions[callee];
  const size_t size = function.body.size();
  size_t largest = loop_depth_ > 0 ? small_in_a_loop : small_anywhere;
  if (function.is_substitute) {
    largest = small_substitute;
  }
  // An inlined tail call would need a frame, and a trace has a line for every frame.
  if (!unit_.source.may_inline || unit_.source.options.trace_unwind || function.has_tail_calls ||
      size > largest || size > unit_.inlining_budget) {
    return false;
  }

  uint32_t nesting = 0;
  for (const Translator* frame = this; frame != nullptr; frame = frame->caller_) {
    if (frame->index_ == callee || ++nesting > deepest_nesting) {
      return false;
    }
  }
  // A few bytes can declare thousands of locals, each of which would be cleared here.
  const auto [verdict, is_new] = unit_.has_few_locals.try_emplace(callee);
  if (is_new) {
    verdict->second = rt::FunctionDecoder{module_, callee}.locals().size() <= most_locals;
  }
  return verdict->second;
}

void Translator::inline_call(rt::FunctionIndex callee) {
  const rt::Function& function = module_.functions[callee];
  unit_.inlining_budget -= static_cast<uint32_t>(function.body.size());

  Translator inner{unit_, callee, this};
  const Values arguments = pop(function.type->params.size());
  const Types locals = inner.decoder_.locals();
  for (uint32_t index = 0; index < locals.size(); ++index) {
    const bool is_param = index < arguments.size();
    builder_.set(inner.local(index),
                 is_param ? arguments[index] : builder_.function().zero(type_of(locals[index])));
  }
  inner.decoder_.run(inner);
  for (const Value result : inner.pop(function.type->results.size())) {
    push(result);
  }
}

}  // namespace backstop::jit::ir
