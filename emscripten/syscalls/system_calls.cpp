#include "emscripten/syscalls/system_calls.h"

#include <backstop/linker.h>

#include <algorithm>
#include <array>
#include <vector>

#include "api/access.h"
#include "emscripten/syscalls/packages.h"
#include "emscripten/syscalls/system.h"

namespace backstop::emscripten {
namespace {

constexpr std::string_view system_call_prefix = "__syscall_";

// There is no shell, which is what the answer to a null command says.
void run_shell(SystemCall& /*call*/, wasi::Pointer command) {
  wasi::require(command == wasi::Pointer::null, ENOSYS);
}

void set_timer(SystemCall& /*call*/, int32_t /*timer*/, double /*milliseconds*/) {
  wasi::fail(ENOSYS);
}

std::span<const wasi::Binding> all_calls() {
  static constexpr std::array process_calls = {
      wasi::bind<run_shell>("_emscripten_system"),
      wasi::bind<set_timer>("_setitimer_js"),
  };
  static const std::vector<wasi::Binding> calls =
      wasi::join({calendar_calls(), descriptor_calls(), mapping_calls(), package_calls(),
                  path_calls(), polling_calls(), process_calls});
  return calls;
}

std::optional<Extern> not_implemented(Store& store, const Import& import) {
  const auto* type = std::get_if<FuncType>(&import.type);
  if (type == nullptr || type->results != std::vector{ValueType::i32}) {
    return std::nullopt;
  }
  return Func(store, *type, [](Caller&, std::span<const Value>, std::span<Value> results) {
    results.front() = Value(SystemCall::error_sign * wasi::guest_errno({ENOSYS}));
    return Result<>{};
  });
}

}  // namespace

SystemCalls::SystemCalls(const Wasi& wasi)
    : system_(std::make_shared<System>(detail::Access::state(wasi))) {}

bool SystemCalls::provides(std::string_view name) {
  return name.starts_with(system_call_prefix) ||
         std::ranges::find(all_calls(), name, &wasi::Binding::name) != all_calls().end();
}

void SystemCalls::add_to(Linker& linker) const {
  linker.add_resolver([&store = linker.store(), system = system_](
                          const Module& /*module*/, const Import& import) -> std::optional<Extern> {
    if (import.module != "env" || !provides(import.name)) {
      return std::nullopt;
    }
    if (import.name == "__syscall_open" || import.name == "__syscall_fstatat64") {
      system->has_early_stat = true;
    }
    std::optional<Extern> function = wasi::link<SystemCall>(store, all_calls(), import, system);
    return function ? function : not_implemented(store, import);
  });
}

void SystemCalls::enter_glue_form() const {
  wasi::Process& process = *system_->process;
  process.descriptors().close_preopened();
  process.set_default_variable("USER", "web_user");
  process.set_default_variable("LOGNAME", "web_user");
  process.set_default_variable("PATH", "/");
  process.set_default_variable("HOME", std::string(home_directory));
  process.set_default_variable("LANG", "C.UTF-8");
}

void SystemCalls::read_script(std::string_view script_text, const std::string& script_path) const {
  // This message survives minification.
  if (script_text.find("NODERAWFS is currently only supported") != std::string_view::npos) {
    system_->files.adopt_host_working_directory();
  }
  preload_packages(system_->files, script_text, script_path);
}

}  // namespace backstop::emscripten
