#include "tiering/policies/load.h"

#include <utility>

#include "interp/interpreter.h"

#if BACKSTOP_JIT
#include "jit/code/target.h"
#include "tiering/policies/compiled_module.h"
#endif

namespace backstop::tiering {
namespace {

class InterpretedModule final : public rt::Executable {
 public:
  InterpretedModule(std::shared_ptr<const rt::Module> module, rt::CodeOptions options)
      : module_(std::move(module)), code_(*module_, options, nullptr) {}

  const rt::Module& module() const override { return *module_; }
  void bind(rt::FunctionInstance& function) override { code_.bind(function); }

 private:
  std::shared_ptr<const rt::Module> module_;
  interp::ModuleCode code_;
};

}  // namespace

bool compiles(const Options& options) {
  return options.mode != Mode::interpret && jit_obstacle().empty();
}

#if BACKSTOP_JIT

std::string_view jit_obstacle() {
  return jit::obstacle();
}

std::shared_ptr<rt::Executable> load(const std::shared_ptr<Tiers>& tiers,
                                     std::shared_ptr<const rt::Module> module) {
  const Options& options = tiers->options;
  if (!compiles(options)) {
    return std::make_shared<InterpretedModule>(std::move(module), options.code);
  }
  return CompiledModule::make({tiers, std::move(module), options.code});
}

const void* host_function_entry(const rt::DefinedType& type, const Options& options) {
  return compiles(options) ? jit::target::exit_entry(type) : nullptr;
}

#else

std::string_view jit_obstacle() {
  return "this build has no JIT";
}

std::shared_ptr<rt::Executable> load(const std::shared_ptr<Tiers>& tiers,
                                     std::shared_ptr<const rt::Module> module) {
  return std::make_shared<InterpretedModule>(std::move(module), tiers->options.code);
}

const void* host_function_entry(const rt::DefinedType& /*type*/, const Options& /*options*/) {
  return nullptr;
}

#endif

}  // namespace backstop::tiering
