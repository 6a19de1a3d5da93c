#include "api/tiering.h"

#include <utility>

#include "interp/interpreter.h"

#if BACKSTOP_JIT
#include "api/compiled/compiled_module.h"
#include "jit/target.h"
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

#if BACKSTOP_JIT

std::string_view jit_obstacle() {
  return jit::obstacle();
}

const void* Tiers::host_function_entry() const {
  return compiles() ? jit::target::exit_entry() : nullptr;
}

std::shared_ptr<rt::Executable> Tiers::load_compiled(std::shared_ptr<const rt::Module> module) {
  auto make = make_adaptive_module;
  if (options_.mode != Mode::automatic) {
    make = options_.mode == Mode::compile ? make_lazy_module : make_stressed_module;
  }
  std::shared_ptr<CompiledModule> compiled = make(shared_from_this(), std::move(module));
  if (options_.compile_all) {
    compiled->compile_all();
  }
  return compiled;
}

#else

std::string_view jit_obstacle() {
  return "this build has no JIT";
}

const void* Tiers::host_function_entry() const {
  return nullptr;
}

#endif

Tiers::Tiers(Options options) : options_(std::move(options)) {}

bool Tiers::compiles() const {
  return options_.mode != Mode::interpret && jit_obstacle().empty();
}

std::shared_ptr<rt::Executable> Tiers::load(std::shared_ptr<const rt::Module> module) {
#if BACKSTOP_JIT
  if (compiles()) {
    return load_compiled(std::move(module));
  }
#endif
  return std::make_shared<InterpretedModule>(std::move(module), options_.code);
}

}  // namespace backstop::tiering
