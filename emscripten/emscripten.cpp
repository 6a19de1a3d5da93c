// The public functions that load, link and run.

#include <backstop/emscripten.h>

#include "api/access.h"
#include "emscripten/host.h"
#include "emscripten/program/guest.h"
#include "emscripten/system/lifecycle.h"
#include "posix/tree/path.h"

namespace backstop {

Module load_program(const Engine& engine, const std::string& path) {
  return emscripten::Program::load(engine, path).module();
}

Emscripten add_emscripten(Linker& linker, const Module& module, WasiOptions options) {
  Emscripten guest{Wasi{std::move(options)}};
  auto host = std::make_unique<emscripten::Host>(linker.store(), module,
                                                 detail::Access::state(guest.wasi_));
  guest.system_ = host->system();
  guest.loader_ = host->loader();
  internal::add_host(linker, std::move(host));
  return guest;
}

void Emscripten::run_constructors(const Instance& instance) const {
  emscripten::run_constructors(instance);
  if (loader_) {
    loader_->run_constructors();
  }
}

void Emscripten::initialize(const Instance& instance) const {
  if (emscripten::leaves_constructors_to_host(emscripten::module_of(instance))) {
    run_constructors(instance);
  } else {
    initialize_reactor(instance);
  }
}

int Emscripten::run_to_exit(const Instance& instance) const {
  if (emscripten::find_function(instance, {"_start"}, "v")) {
    return run_command(instance);
  }
  if (!emscripten::find_main(emscripten::module_of(instance)) &&
      !(system_ && system_->is_named_by_script)) {
    throw LinkError{"the module is not a program: it exports neither _start nor main(argc, argv)"};
  }
  try {
    run_constructors(instance);
    const int status = emscripten::run_main(instance, *detail::Access::state(wasi_));
    emscripten::run_exit_handlers(instance);
    return status;
  } catch (const Exit& exit) {
    return exit.status();
  }
}

int Emscripten::run(const Instance& instance) const {
  const Result<int> status = attempt([&] { return run_to_exit(instance); });
  if (system_ && internal::is_alive(instance)) {
    emscripten::close_mappings(system_->mappings);
  }
  return status.value();
}

UnsavedFiles Emscripten::unsaved_files() const {
  UnsavedFiles files;
  const auto add = [&files](const std::string& path) {
    if (files.count++ == 0) {
      files.example = path;
      files.directory = posix::parent_path(path);
    }
    while (!posix::is_within(path, files.directory)) {
      files.directory.resize(posix::parent_path(files.directory).size());
    }
  };
  if (system_) {
    system_->files.tree().for_each_unsaved(add);
  }
  return files;
}

}  // namespace backstop
