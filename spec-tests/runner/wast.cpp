#include "spec-tests/runner/wast.h"

#include <fmt/core.h>
#include <wabt/binary-writer-spec.h>
#include <wabt/cast.h>
#include <wabt/ir.h>
#include <wabt/stream.h>
#include <wabt/wast-lexer.h>
#include <wabt/wast-parser.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <utility>

#include "api/text/text_format.h"
#include "runtime/module/byte_order_mark.h"

namespace backstop::spec {
namespace {

std::unique_ptr<wabt::Script> parse(std::string_view text) {
  wabt::Errors errors;
  const auto lexer = wabt::WastLexer::CreateBufferLexer("", text.data(), text.size(), &errors);
  wabt::WastParseOptions options{detail::text_features()};
  std::unique_ptr<wabt::Script> script;
  const wabt::Result result = wabt::ParseWastScript(lexer.get(), &script, &errors, &options);
  const auto error = std::ranges::find(errors, wabt::ErrorLevel::Error, &wabt::Error::error_level);
  if (wabt::Failed(result) || error != errors.end()) {
    const std::string cause =
        error == errors.end() ? "" : fmt::format(" (line {}: {})", error->loc.line, error->message);
    throw std::runtime_error{
        fmt::format("libwabt cannot parse this script{}. If it is well formed, convert it with "
                    "`wasm-tools json-from-wast` and run the .json file",
                    cause)};
  }
  return script;
}

const wabt::Action* action_of(const wabt::Command& command) {
  if (const auto* plain = wabt::dyn_cast<wabt::ActionCommand>(&command)) {
    return plain->action.get();
  }
  if (const auto* trap = wabt::dyn_cast<wabt::AssertTrapCommand>(&command)) {
    return trap->action.get();
  }
  if (const auto* exhaustion = wabt::dyn_cast<wabt::AssertExhaustionCommand>(&command)) {
    return exhaustion->action.get();
  }
  const auto* exception = wabt::dyn_cast<wabt::AssertExceptionCommand>(&command);
  return exception == nullptr ? nullptr : exception->action.get();
}

bool has_target(const wabt::Script& script, const wabt::Action& action) {
  const wabt::Module* module = script.GetModule(action.module_var);
  const wabt::Export* target = module == nullptr ? nullptr : module->GetExport(action.name);
  if (target == nullptr) {
    return false;
  }
  if (action.type() == wabt::ActionType::Invoke) {
    return target->kind == wabt::ExternalKind::Func && module->GetFunc(target->var) != nullptr;
  }
  return target->kind == wabt::ExternalKind::Global && module->GetGlobal(target->var) != nullptr;
}

// wabt's writer looks up the result types of these actions, and takes for granted that it can.
void check_actions(const wabt::Script& script) {
  for (const auto& command : script.commands) {
    const wabt::Action* action = action_of(*command);
    if (action != nullptr && !has_target(script, *action)) {
      throw std::runtime_error{fmt::format("line {}: there is no such export as \"{}\"",
                                           action->loc.line, action->name)};
    }
  }
}

}  // namespace

ConvertedScript convert_wast(std::string_view text) {
  const std::unique_ptr<wabt::Script> script = parse(rt::without_byte_order_mark(text));
  check_actions(*script);

  wabt::WriteBinaryOptions options;
  options.features = detail::text_features();
  wabt::MemoryStream json;
  std::vector<wabt::FilenameMemoryStreamPair> modules;
  if (wabt::Failed(wabt::WriteBinarySpecScript(&json, script.get(), "script.wast", "script",
                                               options, &modules))) {
    throw std::runtime_error{"libwabt cannot encode this script"};
  }

  ConvertedScript converted;
  converted.json.assign(json.output_buffer().data.begin(), json.output_buffer().data.end());
  for (const wabt::FilenameMemoryStreamPair& module : modules) {
    converted.modules[module.filename] = std::move(module.stream->output_buffer().data);
  }
  return converted;
}

}  // namespace backstop::spec
