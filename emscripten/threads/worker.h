// A thread of the host with an instance of the guest's module. The main thread is one too.
//
// Instantiating costs far more than starting a thread, so a worker runs one guest thread after
// another, as under Node. All that it does is a task of its event loop, the start of a thread too.
#pragma once

#include <backstop/backstop.h>

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include "emscripten/dylink/loader.h"
#include "emscripten/system/system.h"
#include "emscripten/threads/async_waits.h"

namespace backstop::emscripten {

class Pool;
class Worker;

// What other threads have of a worker. It outlasts the worker, whose tasks then never run.
struct Contact {
  // Only for its own tasks.
  Worker* worker;
  std::shared_ptr<EventLoop> events;
  Interrupter interrupter;
  // Null unless the guest is dynamically linked.
  Recorder::Position libraries;
  std::atomic<bool> has_mail = false;
  // It is in a system call, and will catch up with the libraries before it leaves that.
  std::atomic<bool> is_blocked = false;
  std::atomic<bool> is_gone = false;
};

// The number of a Wasm Worker. The main thread has 0.
enum class WasmWorkerId : int32_t {};

class Worker {
 public:
  // `loader` may be null.
  Worker(Store& store, std::shared_ptr<GuestThread> thread, std::shared_ptr<Loader> loader,
         std::shared_ptr<Pool> pool);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  const std::shared_ptr<GuestThread>& thread() const { return thread_; }
  const std::shared_ptr<Loader>& loader() const { return loader_; }
  const std::shared_ptr<Pool>& pool() const { return pool_; }
  const std::shared_ptr<Contact>& contact() const { return contact_; }
  AsyncWaits& async_waits() { return async_waits_; }

  // Runs tasks until the store is interrupted or the guest fails. Not for the main thread.
  [[noreturn]] void serve(const Instance& instance);

  // Tells the C library that it runs `pthread` here.
  void enter_pthread(const Instance& instance, wasi::Pointer pthread);
  // That thread ends after the first task that leaves nothing to keep it alive.
  void run_pthread(const Instance& instance, wasi::Pointer pthread, wasi::Pointer routine,
                   wasi::Pointer argument);
  // The thread has ended, and nobody will join it.
  void mark_detached() { is_detached_ = true; }
  wasi::Pointer pthread() const { return pthread_; }

  struct WasmWorker {
    WasmWorkerId id{};
    std::shared_ptr<Contact> parent;
  };
  WasmWorker& wasm_worker() { return wasm_worker_; }

 private:
  bool has_exited(const Instance& instance) const;
  void release_pthread(const Instance& instance);

  Store& store_;
  std::shared_ptr<GuestThread> thread_;
  std::shared_ptr<Loader> loader_;
  std::shared_ptr<Pool> pool_;
  std::shared_ptr<Contact> contact_;
  AsyncWaits async_waits_;

  wasi::Pointer pthread_ = wasi::Pointer::null;
  uint64_t result_ = 0;
  bool is_detached_ = false;
  WasmWorker wasm_worker_;
};

// Runs the destructors of the running thread, and tells whoever joins it.
void exit_pthread(const Instance& instance, uint64_t result);

class WorkerCall : public SystemCall {
 public:
  using State = Worker;

  WorkerCall(Worker& worker, Caller& caller, wasi::Width width)
      : SystemCall(*worker.thread(), caller, width), worker_(worker) {}

  [[nodiscard]] Worker& worker() const { return worker_; }
  [[nodiscard]] Pool& pool() const { return *worker_.pool(); }

 private:
  void while_blocked(const std::function<void()>& wait) override;

  Worker& worker_;
};

// For WASI's functions, which do not negate their errors.
class WorkerWasiCall final : public WorkerCall {
 public:
  using WorkerCall::WorkerCall;

  [[nodiscard]] int32_t result_of(posix::CallError failure) const override {
    return wasi::guest_errno(failure);
  }
};

std::span<const wasi::Binding> async_wait_calls();
std::span<const wasi::Binding> library_sync_calls();
std::span<const wasi::Binding> pthread_calls();
std::span<const wasi::Binding> wasm_worker_calls();

// All of those.
std::span<const wasi::Binding> worker_calls();

}  // namespace backstop::emscripten
