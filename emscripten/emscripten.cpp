// The public functions that load, link and run.

#include <backstop/emscripten.h>

#include "api/access.h"
#include "api/threads.h"
#include "emscripten/assembly.h"
#include "emscripten/program/guest.h"
#include "emscripten/system/lifecycle.h"
#include "posix/tree/path.h"

namespace backstop {

Module load_program(const Engine& engine, const std::string& path) {
  return emscripten::Program::load(engine, path).module();
}

Module load_program(const Engine& engine, std::span<const uint8_t> binary,
                    std::string_view script) {
  return emscripten::Program::from_bytes(engine, binary, script).module();
}

Emscripten add_emscripten(Linker& linker, const Module& module, WasiOptions options) {
  Emscripten guest{Wasi{std::move(options)}};
  auto host =
      emscripten::make_main_host(linker.store(), module, detail::Access::state(guest.wasi_));
  guest.worker_ = host->worker();
  internal::add_host(linker, std::move(host));
  return guest;
}

void Emscripten::run_constructors(const Instance& instance) const {
  emscripten::run_constructors(
      instance, worker_ ? worker_->thread()->system->cookies : emscripten::Cookies{});
  if (worker_ && worker_->loader()) {
    worker_->loader()->run_constructors();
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
  const bool starts_itself = emscripten::find_function(instance, {"_start"}, "v").has_value();
  if (!starts_itself && !emscripten::has_main(emscripten::module_of(instance)) &&
      !(worker_ && worker_->thread()->system->is_named_by_script)) {
    throw LinkError{"the module is not a program: it exports neither _start nor main(argc, argv)"};
  }
  int status = 0;
  const bool has_returned = emscripten::run_task(instance, [&](const Instance& /*own*/) {
    if (starts_itself) {
      emscripten::call_if_exported(instance, "_start");
      return;
    }
    run_constructors(instance);
    status = emscripten::run_main(instance, *detail::Access::state(wasi_),
                                  worker_ ? worker_->thread()->events.get() : nullptr);
  });
  const bool may_shut_down =
      !worker_ || emscripten::run_events(*worker_->thread(), instance, !has_returned);
  if (may_shut_down && !starts_itself) {
    emscripten::run_exit_handlers(instance);
  }
  return status;
}

int Emscripten::run(const Instance& instance) const {
  const Result<int> status = attempt([&] {
    return internal::run_until_exit(internal::store_of(instance),
                                    [&] { return run_to_exit(instance); });
  });
  if (worker_ && internal::is_alive(instance)) {
    emscripten::System& system = *worker_->thread()->system;
    emscripten::close_mappings(system.mappings);
    system.terminals.restore();
    if (status) {
      system.cookies.check(instance);
    }
  }
  return status.value();
}

void Emscripten::run_events(const Instance& instance) const {
  if (worker_) {
    emscripten::run_events(*worker_->thread(), instance, /*has_unwound=*/false);
  }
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
  if (worker_) {
    const emscripten::System& system = *worker_->thread()->system;
    const auto hold = system.process->lock().hold();
    system.files.tree().for_each_unsaved(add);
  }
  return files;
}

}  // namespace backstop
