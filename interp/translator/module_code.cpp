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

rt::Profile ModuleCode::profile(rt::FunctionIndex function) const {
  const FunctionCode& record = functions_[rt::raw(function)];
  rt::Profile profile;
  if (policy_ == nullptr ||
      record.frame_bytes.load(std::memory_order_acquire) == FunctionCode::untranslated) {
    return profile;
  }
  const Translation& translation = *record.translation;
  const auto field = [&](const Probe& probe, uint32_t number) {
    return ProfileField{&translation.words[probe.position + number]}.get();
  };

  profile.runs = field(translation.count_probes.front(), 0);
  for (const Probe& probe : std::span{translation.count_probes}.subspan(1)) {
    if (const Word runs = field(probe, 0); runs != 0) {
      profile.counts.push_back({probe.offset, runs});
    }
  }
  for (const Probe& probe : translation.callee_probes) {
    if (const Word lead = field(probe, 0); lead != 0) {
      profile.callees.push_back({probe.offset, rt::FunctionIndex{field(probe, 1)}, lead});
    }
  }
  for (const rt::RegionIndex region : translation.first_landing.indices()) {
    const size_t clause_count = translation.handlers.regions()[region].clauses.size();
    for (rt::ClauseId clause{region, 0}; clause.position < clause_count; ++clause.position) {
      if (const Word runs = ProfileField{&translation.landing(clause).runs}.get(); runs != 0) {
        profile.catches.push_back({clause, runs});
      }
    }
  }
  return profile;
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
    record.entry = record.translation->words.data();
    record.frame_bytes.store(record.frame_slots * ptrdiff_t{sizeof(rt::Slot)},
                             std::memory_order_release);
  }
  return true;
}

}  // namespace backstop::interp
