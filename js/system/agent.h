// One thread of a script, which ECMAScript calls an agent, and what all of them share.
//
// Each has a store and a realm of its own. They have the engine, the files and the limits in
// common, and exchange only messages and shared memory.
#pragma once

#include <backstop/backstop.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "js/engine/methods.h"
#include "js/engine/shared_buffers.h"
#include "js/system/doorbell.h"
#include "js/system/script_files.h"
#include "js/wasm/bridge.h"
#include "posix/wait.h"
#include "wasi/guest/process.h"

namespace backstop::js {

struct Endpoint;
class Worker;

struct ScriptProcess {
  ScriptProcess(const Store& main, const StoreLimits& limits, WasiOptions options,
                const std::string& script)
      : limits(limits), process(std::move(options)), files(process, MemoryAccount{main}, script) {}

  const StoreLimits limits;
  const std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  wasi::Process process;
  ScriptFiles files;
  std::atomic<uint32_t> running_workers = 0;
  std::atomic<uint32_t> last_thread_id = 0;
};

class Agent {
 public:
  /// For the thread that will run it.
  Agent(std::shared_ptr<ScriptProcess> shared, std::unique_ptr<Store> store);
  Agent(const Agent&) = delete;
  Agent& operator=(const Agent&) = delete;
  /// Stops its workers.
  ~Agent();

  /// Runs js/lib/boot.js until the realm stops. A worker has a `control` channel to its parent.
  void run(const std::shared_ptr<Endpoint>& control = nullptr);

  [[nodiscard]] const std::shared_ptr<ScriptProcess>& shared() const { return shared_; }
  [[nodiscard]] const std::shared_ptr<Doorbell>& doorbell() const { return doorbell_; }
  Realm& realm() { return realm_; }
  SharedBuffers& shared_buffers() { return shared_buffers_; }
  Bridge& bridge() { return bridge_; }
  std::vector<std::shared_ptr<Worker>>& workers() { return workers_; }

  /// Calls a native function, and gives the failures of posix/ their meaning in JavaScript.
  JsValue run(const Method<Agent>& method, const Arguments& arguments);

 private:
  void report_failure_of_library();

  std::shared_ptr<ScriptProcess> shared_;
  std::shared_ptr<Doorbell> doorbell_ = std::make_shared<Doorbell>();
  /// It ends before the realm, since its host functions hold JavaScript values.
  std::unique_ptr<Store> store_;
  Realm realm_;
  SharedBuffers shared_buffers_;
  Bridge bridge_;
  std::vector<std::shared_ptr<Worker>> workers_;
};

/// One use of the files or the descriptors, or one wait. It holds the lock of the process except
/// while it blocks, so no JavaScript may run during it.
class SystemCall final : public posix::Waiter {
 public:
  explicit SystemCall(Agent& agent) : Waiter(agent.shared()->process.lock()), agent_(agent) {
    hold_lock();
  }

  [[nodiscard]] wasi::Process& process() const { return agent_.shared()->process; }
  [[nodiscard]] ScriptFiles& files() const { return agent_.shared()->files; }

 private:
  [[nodiscard]] bool is_interrupted() const override {
    return agent_.realm().store().interrupted();
  }
  int interruption_descriptor() override { return agent_.realm().store().interrupt_descriptor(); }

  Agent& agent_;
};

// The groups of native functions. Each adds its own to `target`.

void define_script_methods(Realm& realm, const JsValue& target);
void define_text_methods(Realm& realm, const JsValue& target);
void define_data_methods(Realm& realm, const JsValue& target);
void define_idiom_methods(Realm& realm, const JsValue& target);
void define_file_methods(Agent& agent, const JsValue& target);
void define_process_methods(Agent& agent, const JsValue& target);
void define_channel_methods(Agent& agent, const JsValue& target);
void define_worker_methods(Agent& agent, const JsValue& target);
void define_atomics_methods(Agent& agent, const JsValue& target);

/// Changes the methods of typed arrays, though not what they do.
void speed_up_byte_arrays(Realm& realm);

}  // namespace backstop::js
