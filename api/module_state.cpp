#include "api/module_state.h"

#include <fmt/format.h>

#include <utility>

#include "api/access.h"
#include "api/engine_state.h"
#include "api/type_conversion.h"
#include "runtime/module/module_error.h"
#include "tiering/policies/load.h"

namespace backstop::detail {
namespace {

// Each import and export gets a copy of its signature, which it names in a few bytes.
constexpr size_t max_interface_values = 10'000'000;

size_t value_count(const ExternType& type) {
  if (const auto* function = std::get_if<FuncType>(&type)) {
    return function->params.size() + function->results.size();
  }
  const auto* tag = std::get_if<TagType>(&type);
  return tag == nullptr ? 1 : tag->params.size();
}

}  // namespace

ModuleState::ModuleState(const Engine& engine, rt::Module module, std::string path)
    : engine_(engine),
      module_(std::make_shared<const rt::Module>(std::move(module))),
      path_(std::move(path)) {
  size_t values = 0;
  const auto type_of = [&](const auto& entry) {
    ExternType type = extern_type(*module_, entry.kind, entry.index);
    values += value_count(type);
    if (values > max_interface_values) {
      throw InvalidModule{fmt::format(
          "the imports and exports have more than the limit of {} parameters and results in all",
          max_interface_values)};
    }
    return type;
  };
  for (const rt::Import& entry : module_->imports) {
    imports_.push_back({std::string{entry.module}, std::string{entry.name}, type_of(entry)});
  }
  for (const rt::Export& entry : module_->exports) {
    exports_.push_back({std::string{entry.name}, type_of(entry)});
  }
}

std::shared_ptr<rt::Executable> ModuleState::executable() {
  const std::scoped_lock lock{executable_mutex_};
  if (!executable_) {
    executable_ = tiering::load(Access::state(engine_)->tiers, module_);
  }
  return executable_;
}

const std::any& ModuleState::Findings::get(std::type_index key,
                                           const std::function<std::any()>& find) {
  const std::scoped_lock lock{mutex_};
  std::any& known = known_[key];
  if (!known.has_value()) {
    known = find();
  }
  return known;
}

const std::any& ModuleState::note(const std::function<std::any()>& find) {
  // There is only one, whatever its type.
  return note_->get(typeid(void), find);
}

const std::any& ModuleState::fact(std::type_index type, const std::function<std::any()>& find) {
  return facts_.get(type, find);
}

std::shared_ptr<ModuleState> ModuleState::derived(const std::string& key,
                                                  const internal::Derivation& derivation) {
  const std::scoped_lock lock{derived_mutex_};
  if (const auto known = derived_.find(key); known != derived_.end()) {
    return known->second;
  }
  try {
    std::optional<rt::Module> module = derivation(*module_);
    auto state =
        module ? std::make_shared<ModuleState>(engine_, std::move(*module), path_) : nullptr;
    if (state) {
      state->note_ = note_;
    }
    derived_.emplace(key, state);
    return state;
  } catch (const rt::ModuleError& error) {
    throw InvalidModule{printable(error.what())};
  }
}

}  // namespace backstop::detail
