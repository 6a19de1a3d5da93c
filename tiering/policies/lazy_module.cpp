// Mode::compile: each function is compiled at its first call, and nothing is interpreted.

#include <utility>

#include "jit/code/target.h"
#include "runtime/store/instance.h"
#include "tiering/policies/compiled_module.h"

namespace backstop::tiering {
namespace {

class LazyModule final : public CompiledModule {
 public:
  using CompiledModule::CompiledModule;

  void bind(rt::FunctionInstance& function) override {
    if (const void* code = entry(function.index)) {
      use_entry(function, code);
    } else {
      function.native_entry = jit::target::exit_entry();
      function.invoke = compile_and_call;
    }
  }

 private:
  static rt::Outcome compile_and_call(rt::Context& context, rt::FunctionInstance& callee,
                                      rt::Instance* /*caller*/) noexcept {
    auto& self = static_cast<LazyModule&>(*callee.instance->executable);
    try {
      use_entry(callee, self.require_entry(callee.index, request_of(context)));
    } catch (...) {
      return refuse(context);
    }
    context.tail_callee = &callee;
    return rt::Outcome::tail_call;
  }
};

}  // namespace

std::shared_ptr<CompiledModule> make_lazy_module(std::shared_ptr<Tiers> tiers,
                                                 std::shared_ptr<const rt::Module> module) {
  return std::make_shared<LazyModule>(std::move(tiers), std::move(module));
}

}  // namespace backstop::tiering
