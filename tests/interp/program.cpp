#include "tests/interp/program.h"

#include <gtest/gtest.h>
#include <pthread.h>

#include <algorithm>

#include "interp/interpreter.h"
#include "runtime/exec/host_entry.h"
#include "runtime/exec/instantiate.h"
#include "runtime/module/module_decoder.h"
#include "tests/support/wat.h"

namespace backstop::interp {
namespace {

class InterpretedText final : public rt::Executable {
 public:
  InterpretedText(std::string_view text, rt::CodeOptions options, rt::TierUpPolicy* policy)
      : binary_(test::wat_to_wasm(text)),
        module_(rt::decode_module(binary_, nullptr)),
        code_(module_, options, policy) {}

  const rt::Module& module() const override { return module_; }
  void bind(rt::FunctionInstance& function) override { code_.bind(function); }

 private:
  std::vector<uint8_t> binary_;
  rt::Module module_;
  ModuleCode code_;
};

}  // namespace

std::shared_ptr<rt::Executable> load_text(std::string_view text, rt::CodeOptions options,
                                          rt::TierUpPolicy* policy) {
  return std::make_shared<InterpretedText>(text, options, policy);
}

Program::Program(const std::shared_ptr<rt::Executable>& executable, rt::Invoker host) {
  const rt::Module& module = executable->module();
  std::vector<std::optional<rt::External>> imports;
  for (const rt::Import& import : module.imports) {
    const rt::DefinedType& type = *module.functions[rt::FunctionIndex{import.index}].type;
    imports.emplace_back(&store_.add_host_function(rt::retain(type), host, nullptr));
  }
  instance_ = rt::instantiate(store_, executable, imports).instance;
}

rt::FunctionInstance& Program::function(std::string_view name) {
  return instance_->function(rt::FunctionIndex{instance_->module->find_export(name)->index});
}

rt::Outcome Program::invoke(std::string_view name, const Slots& arguments) {
  rt::HostEntry entry(store_.context());
  std::ranges::copy(arguments, store_.context().transfer.begin());
  return entry.call(function(name));
}

std::optional<Slots> Program::call(std::string_view name, const Slots& arguments) {
  if (invoke(name, arguments) != rt::Outcome::returned) {
    return std::nullopt;
  }
  const rt::Slot* const results = store_.context().transfer.data();
  return Slots(results, results + function(name).type().result_slots);
}

void run_on_thread(size_t stack_size, std::function<void()> body) {
  const auto start = [](void* argument) -> void* {
    (*static_cast<std::function<void()>*>(argument))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_size);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, start, &body);
  pthread_attr_destroy(&attributes);
  ASSERT_EQ(error, 0);
  pthread_join(thread, nullptr);
}

}  // namespace backstop::interp
