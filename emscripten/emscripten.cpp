// The public functions that load, link and run.

#include <backstop/emscripten.h>

#include "api/access.h"
#include "emscripten/host.h"
#include "emscripten/program/guest.h"
#include "emscripten/system/lifecycle.h"

namespace backstop {

Module load_program(const Engine& engine, const std::string& path) {
  return emscripten::Program::load(engine, path).module();
}

Emscripten add_emscripten(Linker& linker, const Module& module, WasiOptions options) {
  const Wasi wasi{std::move(options)};
  internal::add_host(linker,
                     std::make_unique<emscripten::Host>(module, detail::Access::state(wasi)));
  return Emscripten{wasi};
}

void Emscripten::initialize(const Instance& instance) const {
  if (emscripten::leaves_constructors_to_host(emscripten::module_of(instance))) {
    emscripten::run_constructors(instance);
  } else {
    initialize_reactor(instance);
  }
}

int Emscripten::run(const Instance& instance) const {
  if (emscripten::find_function(instance, {"_start"}, "v")) {
    return run_command(instance);
  }
  try {
    const int status = emscripten::run_main(instance, detail::Access::state(wasi_)->arguments());
    emscripten::run_exit_handlers(instance);
    return status;
  } catch (const Exit& exit) {
    return exit.status();
  }
}

}  // namespace backstop
