// Mode::stress: each call runs on the other tier than the call before it, and every other loop
// header that is interpreted moves to compiled code. Calls are never inlined or linked directly.

#include <atomic>
#include <new>
#include <utility>

#include "interp/interpreter.h"
#include "jit/code/target.h"
#include "runtime/store/instance.h"
#include "tiering/policies/compiled_module.h"

namespace backstop::tiering {
namespace {

class StressedModule final : public CompiledModule, public rt::TierUpPolicy {
 public:
  explicit StressedModule(const Recipe& recipe)
      : CompiledModule(recipe), interpreted_(module(), recipe.code, this) {}

  void bind(rt::FunctionInstance& function) override {
    interpreted_.bind(function);
    function.native_entry = jit::target::exit_entry(function.type());
    function.invoke = alternate;
  }

  int32_t next_budget() const override { return 0; }
  bool on_hot_call(rt::FunctionInstance& /*function*/) noexcept override { return false; }

  bool on_hot_loop(rt::Context& context, rt::FunctionInstance& function,
                   rt::CodeOffset loop) noexcept override {
    // Every other header, so that inner loops are entered too.
    if (has_refused_a_loop_ || !flip(enters_loop)) {
      return false;
    }
    // A failed check is a bug, which this mode exists to show: its logic_error ends the process.
    try {
      prepare_entry(context, function,
                    require_loop_entry(function.index, loop, request_of(context)));
      return true;
    } catch (const jit::Cancelled&) {
      return false;
    } catch (const jit::TooComplex&) {
      has_refused_a_loop_ = true;
    } catch (const std::bad_alloc&) {
      has_refused_a_loop_ = true;
    }
    return false;
  }

 private:
  static bool flip(bool& state) { return state = !state; }

  static rt::Outcome alternate(rt::Context& context, rt::FunctionInstance& callee,
                               rt::Instance* caller) noexcept {
    if (flip(interprets)) {
      return interp::invoke(context, callee, caller);
    }
    auto& self = static_cast<StressedModule&>(*callee.instance->executable);
    try {
      prepare_entry(context, callee, self.require_entry(callee.index, request_of(context)));
    } catch (...) {
      return refuse(context);
    }
    context.tail_callee = &context.loop_entry;
    return rt::Outcome::tail_call;
  }

  static constinit inline thread_local bool interprets = false;
  static constinit inline thread_local bool enters_loop = false;

  std::atomic<bool> has_refused_a_loop_ = false;  // Each attempt would cost a whole budget.
  interp::ModuleCode interpreted_;
};

}  // namespace

std::shared_ptr<CompiledModule> make_stressed_module(const Recipe& recipe) {
  return std::make_shared<StressedModule>(recipe);
}

}  // namespace backstop::tiering
