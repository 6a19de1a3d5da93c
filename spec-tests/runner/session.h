// Carries out the commands of one script, in a store of its own.
#pragma once

#include <backstop/backstop.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "spec-tests/runner/script.h"
#include "spec-tests/runner/values.h"

namespace backstop::spec {

enum class Verdict : uint8_t {
  passed,
  skipped,  // The command tests a parser of the text format.
};

class Session {
 public:
  Session(const Script& script, const Engine& engine, const StoreLimits& limits);

  // A command that fails throws an exception which says how.
  Verdict run(const nlohmann::json& command);

 private:
  void define_and_instantiate(const nlohmann::json& command);
  void define(const nlohmann::json& command);
  void instantiate_definition(const nlohmann::json& command);
  void register_instance(const nlohmann::json& command);
  void perform(const nlohmann::json& command);
  void assert_return(const nlohmann::json& command);
  void assert_trap(const nlohmann::json& command);
  void assert_exception(const nlohmann::json& command);
  void assert_refused(const nlohmann::json& command);
  void assert_unlinkable(const nlohmann::json& command);
  void assert_uninstantiable(const nlohmann::json& command);

  Module load(const nlohmann::json& command) const;
  void instantiate(const std::string& module_name, const std::string& instance_name);
  Result<std::vector<Value>> act(const nlohmann::json& action);

  const Script& script_;
  Store store_;
  Linker linker_;
  ScriptValues values_;
  // The latest of each is also known by the empty name.
  std::map<std::string, Module> modules_;
  std::map<std::string, Instance> instances_;
};

}  // namespace backstop::spec
