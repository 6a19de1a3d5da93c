// What all copies of a Module share. Thread-safe.
#pragma once

#include <backstop/engine.h>
#include <backstop/module.h>

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "api/internal.h"
#include "runtime/exec/tier.h"
#include "runtime/module/module.h"

namespace backstop::detail {

class ModuleState {
 public:
  // Throws InvalidModule if the list of imports and exports would be too large.
  ModuleState(const Engine& engine, rt::Module module, std::string path);

  const Engine& engine() const { return engine_; }
  const rt::Module& module() const { return *module_; }
  const std::string& path() const { return path_; }
  const std::vector<Import>& imports() const { return imports_; }
  const std::vector<Export>& exports() const { return exports_; }

  // Made on first use, so that a module which is only checked or derived from gets no code.
  std::shared_ptr<rt::Executable> executable();

  // See internal::derive. Null where the derivation makes no module.
  std::shared_ptr<ModuleState> derived(const std::string& key,
                                       const internal::Derivation& derivation);

  // See internal::note_on.
  const std::any& note(const std::function<std::any()>& find);
  // See internal::fact_about.
  const std::any& fact(std::type_index type, const std::function<std::any()>& find);

 private:
  // Values that are each found once, by whoever asks first.
  class Findings {
   public:
    const std::any& get(std::type_index key, const std::function<std::any()>& find);

   private:
    std::mutex mutex_;
    std::map<std::type_index, std::any> known_;
  };

  Engine engine_;
  std::shared_ptr<const rt::Module> module_;
  std::string path_;
  std::vector<Import> imports_;
  std::vector<Export> exports_;

  std::shared_ptr<Findings> note_ = std::make_shared<Findings>();  // Derived modules share it.
  Findings facts_;
  std::mutex executable_mutex_;
  std::shared_ptr<rt::Executable> executable_;
  std::mutex derived_mutex_;
  std::map<std::string, std::shared_ptr<ModuleState>> derived_;
};

}  // namespace backstop::detail
