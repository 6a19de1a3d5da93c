// A thread of `worker_threads`, as the agent that started it sees it. Thread-safe.
//
// Without --timeout, a loop in Wasm that calls nothing may not notice an interruption. So a thread
// owns all that it uses, and one that does not stop is left to end with the process.
#pragma once

#include <backstop/store.h>

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "js/engine/realm.h"
#include "js/system/doorbell.h"

namespace backstop::js {

class Worker {
 public:
  struct Ending {
    int status = Realm::failed_status;
    bool is_out_of_memory = false;
  };

  Worker(const Interrupter& interrupter, std::shared_ptr<Doorbell> parent)
      : interrupter_(interrupter), parent_(std::move(parent)) {}

  void stop() const { interrupter_.interrupt(); }
  /// Nothing while it is running.
  [[nodiscard]] std::optional<Ending> ending();
  void wait_until(std::chrono::steady_clock::time_point deadline);

  /// For its own thread, once its store is gone.
  void finish(Ending ending);

 private:
  Interrupter interrupter_;
  std::shared_ptr<Doorbell> parent_;
  std::mutex mutex_;
  std::condition_variable finished_;
  std::optional<Ending> ending_;
};

/// Stops them, and waits a short time for that.
void stop_all(const std::vector<std::shared_ptr<Worker>>& workers);

}  // namespace backstop::js
