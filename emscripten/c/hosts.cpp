// Adding the hosts to a linker, running their guests, and explaining how those fail.
#include <backstop/emscripten.h>

#include <optional>

#include "api/c/linker.h"
#include "api/c/trap.h"
#include "api/c/vectors.h"
#include "emscripten/c/options.h"

struct backstop_emscripten_t {
  backstop::Emscripten host;
};

namespace backstop::c {
namespace {

// A copy, since a callback may delete the host's while the guest runs.
Emscripten host_at(const backstop_emscripten_t* host) {
  return required(host, "host").host;
}

template <typename Run>
wasm_trap_t* run_guest(const wasm_instance_t* instance, const Run& run) {
  return trapping(store_of_reference(instance), [&](const SharedStore& /*store*/) -> wasm_trap_t* {
    run(Instance{object_at<Instance>(instance)});
    return nullptr;
  });
}

template <typename Run>
wasm_trap_t* run_to_status(const wasm_instance_t* instance, int* status, const Run& run) {
  return run_guest(instance, [&](const Instance& guest) {
    int& out = required(status, "pointer to the status");
    out = run(guest);
  });
}

CppException read_cpp_exception(const wasm_instance_t* instance, const wasm_trap_t* trap) {
  const Instance thrower = object_at<Instance>(instance);
  const std::optional<CppException> thrown = cpp_exception(thrower, Exception{exception_at(trap)});
  if (!thrown) {
    throw UsageError{"the exception is not a C++ exception of that instance"};
  }
  return *thrown;
}

}  // namespace

extern "C" {

bool backstop_linker_add_wasi(backstop_linker_t* linker, const backstop_wasi_options_t* options) {
  return succeeds([&] { add_wasi(linker_at(linker), options_or_defaults(options)); });
}

wasm_trap_t* backstop_run_command(const wasm_instance_t* command, int* status) {
  return run_to_status(command, status, run_command);
}

wasm_trap_t* backstop_initialize_reactor(const wasm_instance_t* reactor) {
  return run_guest(reactor, initialize_reactor);
}

wasm_module_t* backstop_load_program(wasm_store_t* store, const char* path) {
  return guarded([&] {
    const Engine& engine = store_at(store).engine();
    const Module module = load_program(engine, std::string{required_text(path, "path")});
    return publish<wasm_module_t>(nullptr, LoadedModule{module, engine, {}});
  });
}

backstop_emscripten_t* backstop_linker_add_emscripten(backstop_linker_t* linker,
                                                      const wasm_module_t* module,
                                                      const backstop_wasi_options_t* options) {
  return guarded([&] {
    return new backstop_emscripten_t{
        add_emscripten(linker_at(linker), module_at(module), options_or_defaults(options))};
  });
}

void backstop_emscripten_delete(backstop_emscripten_t* host) {
  delete host;
}

wasm_trap_t* backstop_emscripten_run(const backstop_emscripten_t* host,
                                     const wasm_instance_t* instance, int* status) {
  return run_to_status(instance, status,
                       [&](const Instance& guest) { return host_at(host).run(guest); });
}

wasm_trap_t* backstop_emscripten_initialize(const backstop_emscripten_t* host,
                                            const wasm_instance_t* instance) {
  return run_guest(instance, [&](const Instance& guest) { host_at(host).initialize(guest); });
}

wasm_trap_t* backstop_emscripten_run_events(const backstop_emscripten_t* host,
                                            const wasm_instance_t* instance) {
  return run_guest(instance, [&](const Instance& guest) { host_at(host).run_events(guest); });
}

bool backstop_cpp_exception(const wasm_instance_t* instance, const wasm_trap_t* trap,
                            wasm_message_t* type_name, wasm_message_t* what) {
  Bytes name_text;
  Bytes what_text;
  const bool is_read = succeeds([&] {
    required(type_name, "vector for the type's name");
    required(what, "vector for what()");
    const CppException thrown = read_cpp_exception(instance, trap);
    Bytes name = make_message(thrown.type_name);
    what_text = thrown.what ? make_message(*thrown.what) : Bytes{};
    name_text = std::move(name);
  });
  deliver(type_name, [&] { return std::move(name_text); });
  deliver(what, [&] { return std::move(what_text); });
  return is_read;
}

bool backstop_release_cpp_exception(const wasm_instance_t* instance, const wasm_trap_t* trap) {
  return succeeds([&] {
    const Instance thrower = object_at<Instance>(instance);
    if (!release_cpp_exception(thrower, Exception{exception_at(trap)})) {
      throw UsageError{
          "the exception is no C++ exception of that instance, has been released, or the module "
          "exports no means to release it"};
    }
  });
}

bool backstop_describe(const wasm_instance_t* instance, const wasm_trap_t* trap,
                       wasm_message_t* out) {
  return deliver(out, [&] {
    const Failure failure = failure_at(trap);
    if (instance == nullptr) {
      return make_message(describe(failure));
    }
    return make_message(describe(Instance{object_at<Instance>(instance)}, failure));
  });
}

}  // extern "C"

}  // namespace backstop::c
