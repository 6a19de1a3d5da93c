#include "emscripten/system/system.h"

#include "emscripten/program/package_list.h"
#include "emscripten/system/packages.h"

namespace backstop::emscripten {
namespace {

void enter_glue_form(wasi::Process& process, const FileSystem& files) {
  process.descriptors().close_preopened();
  process.set_default_variable("USER", "web_user");
  process.set_default_variable("LOGNAME", "web_user");
  process.set_default_variable("PATH", "/");
  process.set_default_variable("PWD", files.working_path());
  process.set_default_variable("HOME", std::string(home_directory));
  process.set_default_variable("LANG", "C.UTF-8");
  if (!process.arguments().empty()) {
    process.set_default_variable("_", process.arguments().front());
  }
}

void apply_script(FileSystem& files, const Script& script) try {
  const auto packages = script.remember("packages", [&] {
    return std::make_shared<const std::vector<Package>>(list_packages(script.text()));
  });
  preload_packages(files, *packages, script.path());
} catch (const std::runtime_error& error) {
  throw LinkError{printable(error.what())};
}

void enter_working_directory(const wasi::Process& process, FileSystem& files) try {
  if (!process.working_directory().empty()) {
    files.change_directory(process.working_directory());
  }
} catch (const posix::CallError& failure) {
  throw process.unusable_working_directory(failure);
}

}  // namespace

System::System(Store& store, std::shared_ptr<wasi::Process> guest, const Program& program) try
    : process(std::move(guest)),
      files(store, *process, program),
      release(program.release()),
      is_named_by_script(program.is_named_by_script()),
      aborts_without_memory(program.aborts_without_memory()),
      cookies(program.cookies()),
      activity(std::make_shared<Activity>(store)) {
  if (const Script* script = program.script()) {
    apply_script(files, *script);
  }
  enter_working_directory(*process, files);
  if (is_glue_form(program.code())) {
    enter_glue_form(*process, files);
  }
} catch (const posix::CallError& failure) {
  throw ResourceError{"cannot set up the guest's files: " + describe(failure)};
}

GuestThread::GuestThread(Store& store, std::shared_ptr<System> shared, bool is_the_main_one)
    : system(std::move(shared)),
      is_main(is_the_main_one),
      events(std::make_shared<EventLoop>(store, system->activity)),
      main_loop(*events),
      promises(*events),
      fibers(system->activity) {}

int32_t system_call_result(posix::CallError failure) {
  // Emscripten's C library has WASI's numbers, except that it takes ENOTSUP from Linux's spare
  // ones.
  constexpr int32_t not_supported = 138;
  if (failure.error == ENOTSUP) {
    return -not_supported;
  }
  // Programs know no ENOTCAPABLE.
  return -wasi::guest_errno(failure.error == posix::not_capable ? posix::CallError{EACCES}
                                                                : failure);
}

// Of two bindings with one name and type, the binder takes the first.
std::span<const wasi::Binding> system_calls(const Release& release) {
  static const std::vector<wasi::Binding>& calls = wasi::join(
      {early_mapping_calls(), calendar_calls(), call_stack_calls(), descriptor_calls(),
       event_calls(), log_calls(), mapping_calls(), math_calls(), network_calls(), package_calls(),
       path_calls(), polling_calls(), process_calls(), timer_calls(), wasmfs_calls()});
  return std::span{calls}.subspan(release.has_early_mapping ? 0 : early_mapping_calls().size());
}

}  // namespace backstop::emscripten
