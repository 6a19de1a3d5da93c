#include "emscripten/system/system.h"

#include "emscripten/system/packages.h"

namespace backstop::emscripten {
namespace {

void enter_glue_form(wasi::Process& process) {
  process.descriptors().close_preopened();
  process.set_default_variable("USER", "web_user");
  process.set_default_variable("LOGNAME", "web_user");
  process.set_default_variable("PATH", "/");
  process.set_default_variable("HOME", std::string(home_directory));
  process.set_default_variable("LANG", "C.UTF-8");
}

void apply_script(FileSystem& files, const Script& script) try {
  if (script.uses_host_files()) {
    files.adopt_host_working_directory();
  }
  preload_packages(files, script.text(), script.path());
} catch (const std::runtime_error& error) {
  throw LinkError{printable(error.what())};
}

}  // namespace

System::System(std::shared_ptr<wasi::Process> guest, const Program& program)
    : process(std::move(guest)),
      files(process->grants()),
      aborts_without_memory(program.aborts_without_memory()) {
  if (is_glue_form(program.code())) {
    enter_glue_form(*process);
  }
  if (const Script* script = program.script()) {
    apply_script(files, *script);
  }
}

std::span<const wasi::Binding> system_calls() {
  static const std::vector<wasi::Binding>& calls =
      wasi::join({calendar_calls(), descriptor_calls(), mapping_calls(), package_calls(),
                  path_calls(), polling_calls(), process_calls()});
  return calls;
}

}  // namespace backstop::emscripten
