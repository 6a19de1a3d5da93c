#include "jit/compiler.h"

#include <fmt/format.h>

#include <string>
#include <system_error>
#include <utility>

#include "jit/code/target.h"
#include "jit/ir/printer.h"
#include "jit/ir/translate/translate.h"
#include "jit/opt/passes.h"
#include "runtime/module/lasting.h"
#include "runtime/module/printable.h"

namespace backstop::jit {
namespace {

std::string find_obstacle() {
  if (!target::missing_features().empty()) {
    return std::string{target::missing_features()};
  }
  try {
    target::initialize();
  } catch (const std::system_error& error) {
    return error.what();
  }
  return "";
}

std::string heading(const ir::Source& source) {
  std::string text = fmt::format("function {}", raw(source.function));
  if (const std::string_view name = source.module.function_name(source.function); !name.empty()) {
    text += fmt::format(" ({})", rt::printable(name));
  }
  if (source.loop) {
    text += fmt::format(", entered at the loop at {:#x}", raw(*source.loop));
  }
  return text + ":\n";
}

}  // namespace

std::string_view obstacle() {
  static const std::string& reason = rt::lasting(new std::string{find_obstacle()});
  return reason;
}

ModuleCode::ModuleCode(const rt::Module& module, Options options)
    : module_(module), options_(std::move(options)), linker_(module) {}

MachineCode ModuleCode::compile(rt::FunctionIndex function, std::optional<rt::CodeOffset> loop,
                                ShouldCancel should_cancel, rt::Profiles profiles) const {
  const ir::Source source{
      module_, function, loop, options_.code, options_.binds_calls, std::move(profiles)};
  const Arena arena;
  ir::Function graph;
  graph.budget.cancel_when(std::move(should_cancel));
  graph.keeps_frame_pointer = options_.code.keeps_frame_pointers;
  ir::translate(source, graph);
  opt::run_passes(graph, options_.check);
  if (options_.dump_ir) {
    options_.dump_ir(heading(source) + ir::to_string(graph));
  }

  MachineCode code = target::generate(graph, options_.dump_assembly != nullptr, options_.check);
  if (options_.dump_assembly) {
    options_.dump_assembly(heading(source) + code.listing);
  }
  return code;
}

std::span<const uint8_t> ModuleCode::place(MachineCode code, rt::FunctionIndex function,
                                           bool is_loop_entry) {
  const bool is_callable = options_.binds_calls && !is_loop_entry;
  return linker_.place(std::move(code), is_callable ? std::optional{function} : std::nullopt);
}

}  // namespace backstop::jit
