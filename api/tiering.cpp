#include "api/tiering.h"

#include <utility>

#include "interp/interpreter.h"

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

class CompileQueue {};

std::string_view jit_obstacle() {
  return "this build has no JIT";
}

Tiers::Tiers(Options options) : options_(std::move(options)) {}

Tiers::~Tiers() = default;

std::shared_ptr<rt::Executable> Tiers::load(std::shared_ptr<const rt::Module> module) {
  return std::make_shared<InterpretedModule>(std::move(module), options_.code);
}

}  // namespace backstop::tiering
