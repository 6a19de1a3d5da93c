// The workers of one guest, and which of its threads each one runs. Thread-safe.
//
// A thread's stack lies in the block that the C library has allocated for it. So that block is
// freed only after the worker has left it, and always by another thread.
#pragma once

#include <backstop/backstop.h>

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "emscripten/threads/worker.h"
#include "wasi/guest/twin.h"

namespace backstop::emscripten {

class Pool : public std::enable_shared_from_this<Pool> {
 public:
  // The first task of a thread.
  using Start = std::function<void(Worker& worker, const Instance& instance)>;
  // Makes the worker of a new thread, and its instance.
  using Equip = std::function<std::pair<std::shared_ptr<Worker>, Instance>(
      Store& store, const wasi::Twin& twin, const std::shared_ptr<Pool>& pool)>;

  Pool(const Program& program, Equip equip);

  void set_main(std::shared_ptr<Contact> main) { main_ = std::move(main); }
  const Contact& main() const { return *main_; }
  uint32_t default_stack_size(const Instance& instance) const;

  void add_main_pthread(const WorkerCall& call, wasi::Pointer pthread);
  // False if there is no room for another thread.
  bool start_pthread(const WorkerCall& call, wasi::Pointer pthread, const Start& start);
  // Calls `deliver` if the thread is running. Its worker goes to no other thread meanwhile.
  bool reach(wasi::Pointer pthread, const std::function<void(Contact& contact)>& deliver);
  std::vector<wasi::Pointer> running_pthreads();
  // For its own worker, which has left it and is free for another.
  void release(wasi::Pointer pthread, bool is_detached);
  // For the thread that has joined it. It waits for `release`.
  void await_release(Store& store, wasi::Pointer pthread);

  // Frees the blocks of the threads that are done with.
  void free_blocks(const Instance& instance);
  // No block is freed while this lasts.
  Hold keep_blocks();

  // Nothing if there is no room for another thread. `id` is for releases that choose it.
  std::optional<WasmWorkerId> start_wasm_worker(const WorkerCall& call,
                                                std::optional<WasmWorkerId> id, const Start& start);
  // Null if there is none.
  std::shared_ptr<Contact> find_wasm_worker(WasmWorkerId id);
  // All of them, if there is no `id`.
  void terminate_wasm_workers(std::optional<WasmWorkerId> id);

 private:
  struct Pthread {
    // Null once it has been released.
    std::shared_ptr<Contact> contact;
    Hold charge = nullptr;
    std::shared_ptr<rt::Wakeable> joiner = nullptr;
  };

  struct WasmWorker {
    std::shared_ptr<Contact> contact;
    Hold detention;
  };

  std::shared_ptr<Contact> hire(const WorkerCall& call);
  void forget(wasi::Pointer pthread);

  Equip equip_;
  std::optional<uint32_t> scripted_stack_size_;
  std::shared_ptr<Contact> main_;

  std::mutex mutex_;
  std::vector<std::shared_ptr<Contact>> idle_;
  std::map<wasi::Pointer, Pthread> pthreads_;
  std::vector<wasi::Pointer> unfreed_;
  std::atomic<bool> has_asked_main_to_free_ = false;
  uint32_t keepers_ = 0;
  std::map<WasmWorkerId, WasmWorker> wasm_workers_;
  uint32_t last_wasm_worker_ = 0;
};

}  // namespace backstop::emscripten
