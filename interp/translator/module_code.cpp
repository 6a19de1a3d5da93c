#include <new>
#include <utility>

#include "interp/function_code.h"
#include "interp/interpreter.h"
#include "interp/translator/translator.h"

namespace backstop::interp {

ModuleCode::ModuleCode(const rt::Module& module, rt::CodeOptions options, rt::TierUpPolicy* policy)
    : module_(module), options_(options), policy_(policy), functions_(module.functions.size()) {
  for (FunctionCode& function : functions_) {
    function.module = this;
  }
}

ModuleCode::~ModuleCode() = default;

void ModuleCode::bind(rt::FunctionInstance& function) {
  function.data = &code(function.index);
  function.invoke = invoke;
}

FunctionCode& ModuleCode::code(rt::FunctionIndex function) {
  return functions_[rt::raw(function)];
}

bool ModuleCode::translate(rt::FunctionIndex function) noexcept {
  std::unique_ptr<const Translation> translation;
  try {
    translation = std::make_unique<const Translation>(translate_function(*this, function));
  } catch (const std::bad_alloc&) {
    return false;
  }

  // Threads that meet here have each done the work, so that none waits for another's large
  // function.
  FunctionCode& record = code(function);
  const std::scoped_lock lock(publishing_);
  if (record.translation == nullptr) {
    record.param_slots = module_.functions[function].type->param_slots;
    record.frame_slots = translation->frame_slots;
    record.translation = std::move(translation);
    if (policy_ != nullptr) {
      record.budget.store(policy_->first_budget(function), std::memory_order_relaxed);
    }
    record.entry = record.translation->words.data();
    record.frame_bytes.store(record.frame_slots * ptrdiff_t{sizeof(rt::Slot)},
                             std::memory_order_release);
  }
  return true;
}

}  // namespace backstop::interp
