#include "spec-tests/runner/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <string_view>

namespace backstop::spec {
namespace {

using nlohmann::json;

// What a script writes where a start function throws, since it has no assertion for that.
constexpr std::string_view uncaught_exception = "uncaught exception";

// The module "spectest" of the reference interpreter. Its functions print nothing here.
void define_spectest(Linker& linker) {
  constexpr int32_t integer = 666;
  constexpr double real = 666.6;
  constexpr uint64_t table_min = 10;
  constexpr uint64_t table_max = 20;

  Store& store = linker.store();
  const auto define = [&](std::string_view name, const auto& definition) {
    linker.define("spectest", name, definition);
  };
  define("print", [] {});
  define("print_i32", [](int32_t) {});
  define("print_i64", [](int64_t) {});
  define("print_f32", [](float) {});
  define("print_f64", [](double) {});
  define("print_i32_f32", [](int32_t, float) {});
  define("print_f64_f64", [](double, double) {});
  define("global_i32", Global{store, {ValueType::i32}, integer});
  define("global_i64", Global{store, {ValueType::i64}, int64_t{integer}});
  define("global_f32", Global{store, {ValueType::f32}, static_cast<float>(real)});
  define("global_f64", Global{store, {ValueType::f64}, real});
  define("table", Table{store, {ValueType::funcref, table_min, table_max}});
  define("table64", Table{store, {ValueType::funcref, table_min, table_max, AddressType::i64}});
  define("memory", Memory{store, {.min = 1, .max = 2}});
  define("shared_memory", Memory{store, {.min = 1, .max = 2, .is_shared = true}});
}

[[noreturn]] void fail(std::string_view expected, std::string_view actual) {
  throw std::runtime_error{fmt::format("expected {}, got {}", expected, actual)};
}

std::string describe_success(const std::vector<Value>& values) {
  std::string text;
  for (const Value& value : values) {
    text += (text.empty() ? "" : ", ") + to_string(value);
  }
  return "[" + text + "]";
}

std::string describe_success(const Instance& /*instance*/) {
  return "an instance";
}

template <typename T>
std::string describe(const Result<T>& result) {
  return result.ok() ? describe_success(result.value())
                     : fmt::format("\"{}\"", result.failure().message());
}

template <typename T>
void expect_exception(const Result<T>& result) {
  if (result.ok() || result.failure().exception() == nullptr) {
    fail("an exception", describe(result));
  }
}

// Scripts sometimes cut a trap's message short, and sometimes add an index to it.
template <typename T>
void expect_trap(const Result<T>& result, const std::string& text) {
  const Trap* trap = result.ok() ? nullptr : result.failure().trap();
  if (trap == nullptr ||
      !(trap->message().starts_with(text) || text.starts_with(trap->message()))) {
    fail(fmt::format("the trap \"{}\"", text), describe(result));
  }
}

template <typename Entry>
const Entry& find(const std::map<std::string, Entry>& entries, const std::string& name) {
  const auto found = entries.find(name);
  if (found == entries.end()) {
    throw std::runtime_error{name.empty() ? "there is no current module"
                                          : fmt::format("there is no module {}", name)};
  }
  return found->second;
}

}  // namespace

Session::Session(const Script& script, const Engine& engine, const StoreLimits& limits)
    : script_(script), store_(engine, limits), linker_(store_), values_(store_) {
  define_spectest(linker_);
}

Verdict Session::run(const json& command) {
  static const std::map<std::string, void (Session::*)(const json&)> handlers{
      {"module", &Session::define_and_instantiate},
      {"module_definition", &Session::define},
      {"module_instance", &Session::instantiate_definition},
      {"register", &Session::register_instance},
      {"action", &Session::perform},
      {"assert_return", &Session::assert_return},
      {"assert_trap", &Session::assert_trap},
      {"assert_exhaustion", &Session::assert_trap},
      {"assert_exception", &Session::assert_exception},
      {"assert_malformed", &Session::assert_refused},
      {"assert_invalid", &Session::assert_refused},
      {"assert_unlinkable", &Session::assert_unlinkable},
      {"assert_uninstantiable", &Session::assert_uninstantiable}};

  const auto handler = handlers.find(command.at("type"));
  if (handler == handlers.end()) {
    throw std::runtime_error{fmt::format("unknown command {}", command.at("type").dump())};
  }
  // Where the converter has assembled a text module, later commands may rely on it.
  const bool is_text = command.value("module_type", "") == "text";
  if (!is_text || command.contains("binary_filename")) {
    (this->*handler->second)(command);
  }
  return is_text ? Verdict::skipped : Verdict::passed;
}

Module Session::load(const json& command) const {
  const char* const key = command.contains("binary_filename") ? "binary_filename" : "filename";
  return Module::from_bytes(store_.engine(), script_.module_bytes(command.at(key)));
}

void Session::define_and_instantiate(const json& command) {
  instances_.erase("");
  define(command);
  instantiate("", command.value("name", ""));
}

void Session::define(const json& command) {
  modules_.erase("");
  const Module module = load(command);
  modules_.insert_or_assign("", module);
  modules_.insert_or_assign(command.value("name", ""), module);
}

void Session::instantiate_definition(const json& command) {
  instances_.erase("");
  instantiate(command.value("module", ""), command.value("instance", ""));
}

void Session::instantiate(const std::string& module_name, const std::string& instance_name) {
  const Instance instance = linker_.instantiate(find(modules_, module_name));
  instances_.insert_or_assign("", instance);
  instances_.insert_or_assign(instance_name, instance);
}

void Session::register_instance(const json& command) {
  linker_.define_instance(command.at("as").get<std::string>(),
                          find(instances_, command.value("name", "")));
}

Result<std::vector<Value>> Session::act(const json& action) {
  const Instance& instance = find(instances_, action.value("module", ""));
  const std::string field = action.at("field");
  if (action.at("type") == "get") {
    return std::vector{instance.global(field).get()};
  }
  std::vector<Value> arguments;
  for (const json& argument : action.at("args")) {
    arguments.push_back(values_.argument(argument));
  }
  return instance.func(field).try_call(arguments);
}

void Session::perform(const json& command) {
  const Result<std::vector<Value>> result = act(command.at("action"));
  if (!result.ok()) {
    fail("a return", describe(result));
  }
}

void Session::assert_return(const json& command) {
  // wast2json lists the choices for a single result in place of the results.
  const json expected = command.contains("either")
                            ? json::array({{{"type", "either"}, {"values", command.at("either")}}})
                            : command.value("expected", json::array());
  const Result<std::vector<Value>> result = act(command.at("action"));
  if (!result.ok() || !std::ranges::equal(expected, result.value(), matches)) {
    fail(expected.dump(), describe(result));
  }
}

void Session::assert_trap(const json& command) {
  expect_trap(act(command.at("action")), command.at("text"));
}

void Session::assert_exception(const json& command) {
  expect_exception(act(command.at("action")));
}

void Session::assert_refused(const json& command) {
  try {
    load(command);
  } catch (const InvalidModule&) {
    return;
  }
  fail(command.at("text").dump(), "a valid module");
}

void Session::assert_unlinkable(const json& command) {
  const std::string text = command.at("text");
  try {
    linker_.instantiate(load(command));
  } catch (const LinkError& error) {
    if (!std::string_view{error.what()}.starts_with(text)) {
      fail(text, error.what());
    }
    return;
  }
  fail(text, "an instance");
}

void Session::assert_uninstantiable(const json& command) {
  const Result<Instance> result = linker_.try_instantiate(load(command));
  if (command.at("text") == uncaught_exception) {
    expect_exception(result);
  } else {
    expect_trap(result, command.at("text"));
  }
}

}  // namespace backstop::spec
