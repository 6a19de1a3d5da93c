// Mode::compile: each function is compiled at its first call, and nothing is interpreted.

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
      function.native_entry = jit::target::exit_entry(function.type());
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

std::shared_ptr<CompiledModule> make_lazy_module(const Recipe& recipe) {
  return std::make_shared<LazyModule>(recipe);
}

}  // namespace backstop::tiering
