// After dlopen or dlsym, no thread may meet a new function pointer before it has the function.
//
// So each is asked to catch up with the journal, through a queue that the C library looks at
// whenever a thread waits. One that is asleep, or blocked in a system call, does so when it wakes
// and need not be waited for.

#include <array>
#include <chrono>

#include "api/threads.h"
#include "emscripten/program/callbacks.h"
#include "emscripten/program/guest.h"
#include "emscripten/threads/pool.h"

namespace backstop::emscripten {
namespace {

using wasi::NoResult;
using wasi::Pointer;

bool is_behind(const WorkerCall& call, Pointer pthread) {
  const size_t goal = *call.worker().contact()->libraries;
  bool lags = false;
  call.pool().reach(pthread, [&](const Contact& contact) {
    lags = *contact.libraries < goal && !contact.is_blocked;
  });
  return lags;
}

NoResult synchronize(WorkerCall& call) {
  constexpr std::chrono::microseconds look_again{200};
  if (!call.worker().loader()) {
    return {};
  }
  call.worker().loader()->catch_up();
  const Instance instance = call.main_instance();
  const GuestMemory memory = memory_of(instance);
  const Func ask = required_function(instance, {"_emscripten_proxy_dlsync_async"}, "ipp");
  const Value no_promise = memory.to_value(0);
  const Hold blocks = call.pool().keep_blocks();

  std::vector<Pointer> awaited = call.pool().running_pthreads();
  std::erase_if(awaited, [&](Pointer pthread) {
    return !is_behind(call, pthread) ||
           ask.call({memory.to_value(rt::raw(pthread)), no_promise}).front().i32() == 0;
  });
  for (const Pointer pthread : awaited) {
    while (is_behind(call, pthread)) {
      internal::sleep_until(call.caller().store(), rt::Deadline::clock::now() + look_again);
    }
  }
  return {};
}

// On the main thread, for another that has opened a library.
NoResult synchronize_for(WorkerCall& call, Pointer /*opener*/, Pointer callback, Pointer data) {
  synchronize(call);
  call_back_with(call.main_instance(), 'v', rt::raw(callback), {rt::raw(data)});
  return {};
}

}  // namespace

std::span<const wasi::Binding> library_sync_calls() {
  static constexpr std::array calls = {
      wasi::bind<synchronize>("_emscripten_dlsync_threads"),
      wasi::bind<synchronize_for>("_emscripten_dlsync_threads_async"),
  };
  return calls;
}

}  // namespace backstop::emscripten
