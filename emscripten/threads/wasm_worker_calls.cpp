// -sWASM_WORKERS: threads without a C library's help, which run the functions that are posted to
// them until they are terminated.

#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "emscripten/program/c_stack.h"
#include "emscripten/program/callbacks.h"
#include "emscripten/program/guest.h"
#include "emscripten/threads/pool.h"

namespace backstop::emscripten {
namespace {

using wasi::bind;
using wasi::NoResult;
using wasi::Pointer;

constexpr WasmWorkerId parent_id{0};

// `area` is for its thread-local variables and its stack.
Pool::Start start_in(Pointer area, int32_t size, Pointer pthread) {
  return [=](Worker& worker, const Instance& instance) {
    const GuestMemory memory = memory_of(instance);
    const std::initializer_list<std::string_view> name{"_emscripten_wasm_worker_initialize"};
    // Checks that are armed for an earlier thread would stop the move to this one's stack.
    move_stack(instance, rt::raw(area) + static_cast<uint32_t>(size), rt::raw(area));
    if (const auto initialize = find_function(instance, name, "vipi")) {
      initialize->call(
          {Value{rt::raw(worker.wasm_worker().id)}, memory.to_value(rt::raw(area)), Value{size}});
    } else {
      required_function(instance, name, "vpi").call({memory.to_value(rt::raw(area)), Value{size}});
    }
    if (const auto set_state = find_function(instance, {"__set_thread_state"}, "vpiii")) {
      // It is neither kind of main thread, and it can block.
      set_state->call({memory.to_value(rt::raw(pthread)), Value{0}, Value{0}, Value{1}});
    }
    arm_stack_checks(instance);
    worker.thread()->events->keep_alive();
  };
}

// Returns 0 on failure.
WasmWorkerId create_worker(WorkerCall& call, Pointer area, int32_t size) {
  return call.pool()
      .start_wasm_worker(call, std::nullopt, start_in(area, size, Pointer::null))
      .value_or(WasmWorkerId{});
}

bool create_numbered_worker(WorkerCall& call, WasmWorkerId id, Pointer area, int32_t size,
                            Pointer pthread) {
  return call.pool().start_wasm_worker(call, id, start_in(area, size, pthread)).has_value();
}

NoResult terminate_worker(WorkerCall& call, WasmWorkerId id) {
  call.pool().terminate_wasm_workers(id);
  return {};
}

NoResult terminate_all_workers(WorkerCall& call) {
  call.pool().terminate_wasm_workers(std::nullopt);
  return {};
}

WasmWorkerId own_worker_id(WorkerCall& call) {
  return call.worker().wasm_worker().id;
}

bool is_wasm_worker(WorkerCall& call) {
  return call.worker().wasm_worker().parent != nullptr;
}

NoResult post_call(const WorkerCall& call, WasmWorkerId id, Pointer function,
                   std::vector<Value> arguments) {
  const std::shared_ptr<Contact> target =
      id == parent_id ? call.worker().wasm_worker().parent : call.pool().find_wasm_worker(id);
  if (target) {
    const Hold charge = call.events().activity().charge(arguments.size() * sizeof(Value));
    target->events->post(
        [function, charge, arguments = std::move(arguments)](const Instance& instance) {
          call_back(instance, 'v', rt::raw(function), arguments);
        });
  }
  return {};
}

template <typename... Arguments>
NoResult post_function(WorkerCall& call, WasmWorkerId id, Pointer function,
                       Arguments... arguments) {
  return post_call(call, id, function, {Value{arguments}...});
}

// The arguments lie as for a variadic function, where a float has become a double.
NoResult post_with_signature(WorkerCall& call, WasmWorkerId id, Pointer function,
                             const wasi::Text& signature, Pointer variadic) {
  posix::require(signature.size() <= rt::limits::params, EINVAL);
  const GuestMemory memory{call.caller().memory()};
  wasi::RecordReader reader{call, variadic};
  std::vector<Value> arguments;
  for (const char letter : signature) {
    if (letter == 'i') {
      arguments.emplace_back(reader.next<int32_t>());
    } else if (letter == 'p') {
      arguments.push_back(memory.to_value(rt::raw(reader.next<Pointer>())));
    } else if (letter == 'j') {
      arguments.emplace_back(reader.next<int64_t>());
    } else {
      arguments.emplace_back(std::bit_cast<double>(reader.next<uint64_t>()));
    }
  }
  return post_call(call, id, function, std::move(arguments));
}

bool is_lock_free(SystemCall& /*call*/, uint32_t size) {
  return std::has_single_bit(size) && size <= sizeof(uint64_t);
}

}  // namespace

std::span<const wasi::Binding> wasm_worker_calls() {
  static constexpr std::array calls = {
      bind<create_worker>("_emscripten_create_wasm_worker"),
      bind<create_numbered_worker>("_emscripten_create_wasm_worker"),
      bind<terminate_worker>("emscripten_terminate_wasm_worker"),
      bind<terminate_all_workers>("emscripten_terminate_all_wasm_workers"),
      bind<own_worker_id>("emscripten_wasm_worker_self_id"),
      bind<is_wasm_worker>("emscripten_current_thread_is_wasm_worker"),
      bind<post_function<>>("emscripten_wasm_worker_post_function_v"),
      bind<post_function<int32_t>>("emscripten_wasm_worker_post_function_vi"),
      bind<post_function<int32_t, int32_t>>("emscripten_wasm_worker_post_function_vii"),
      bind<post_function<int32_t, int32_t, int32_t>>("emscripten_wasm_worker_post_function_viii"),
      bind<post_function<double>>("emscripten_wasm_worker_post_function_vd"),
      bind<post_function<double, double>>("emscripten_wasm_worker_post_function_vdd"),
      bind<post_function<double, double, double>>("emscripten_wasm_worker_post_function_vddd"),
      bind<post_with_signature>("emscripten_wasm_worker_post_function_sig"),
      bind<is_lock_free>("emscripten_atomics_is_lock_free"),
  };
  return calls;
}

}  // namespace backstop::emscripten
