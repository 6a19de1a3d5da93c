#include "js/system/worker.h"

#include <backstop/binding.h>
#include <backstop/thread.h>

#include <algorithm>
#include <system_error>
#include <thread>
#include <utility>

#include "js/system/agent.h"
#include "js/system/channel.h"

namespace backstop::js {

std::optional<int> Worker::status() {
  const std::scoped_lock lock{mutex_};
  return status_;
}

void Worker::wait_until(std::chrono::steady_clock::time_point deadline) {
  std::unique_lock lock{mutex_};
  finished_.wait_until(lock, deadline, [this] { return status_.has_value(); });
}

void Worker::finish(int status) {
  const std::scoped_lock lock{mutex_};
  status_ = status;
  finished_.notify_all();
  parent_->ring();
}

void stop_all(const std::vector<std::shared_ptr<Worker>>& workers) {
  constexpr std::chrono::milliseconds patience{200};
  for (const std::shared_ptr<Worker>& worker : workers) {
    worker->stop();
  }
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (const std::shared_ptr<Worker>& worker : workers) {
    worker->wait_until(deadline);
  }
}

namespace {

// Node's status for a worker that was terminated, or has failed.
constexpr int stopped_status = 1;
constexpr uint64_t room_for_the_host = uint64_t{2} << 20U;
constexpr uint64_t largest_stack = uint64_t{4} << 30U;

struct WorkerObject final : Native {
  static constexpr const char* name = "a worker";
  std::shared_ptr<Worker> worker;
};

void run_worker(const std::shared_ptr<Worker>& worker, const std::shared_ptr<ScriptProcess>& shared,
                std::unique_ptr<Store> store, std::shared_ptr<Endpoint> control) {
  const uint64_t stack_size = std::min(shared->limits.max_stack, largest_stack) + room_for_the_host;
  int status = stopped_status;
  static_cast<void>(attempt([&] {
    run_with_stack(stack_size, [&] {
      Agent agent{shared, std::move(store)};
      agent.run(control);
      status = agent.realm().exit_status().value_or(stopped_status);
    });
  }));
  store.reset();
  control.reset();
  --shared->running_workers;
  worker->finish(status);
}

JsValue start_worker(Agent& agent, const Arguments& arguments) {
  const std::shared_ptr<ScriptProcess>& shared = agent.shared();
  std::shared_ptr<Endpoint> control = std::move(arguments.native<PortObject>(0).endpoint);
  posix::require(control != nullptr, EBADF);
  std::unique_ptr<Store> store = make_companion_store(agent.realm().store());
  auto object = std::make_unique<WorkerObject>();
  object->worker = std::make_shared<Worker>(store->interrupter(), agent.doorbell());
  std::erase_if(agent.workers(), [](const auto& worker) { return worker->status().has_value(); });
  shared->process.lock().enable();
  try {
    if (++shared->running_workers > shared->limits.max_threads) {
      throw ResourceError{"cannot start a worker: the limit of --max-threads is reached"};
    }
    std::thread{run_worker, object->worker, shared, std::move(store), std::move(control)}.detach();
  } catch (...) {
    --shared->running_workers;
    throw;
  }
  agent.workers().push_back(object->worker);
  return agent.realm().wrap(std::move(object));
}

}  // namespace

void define_worker_methods(Agent& agent, const JsValue& target) {
  define_methods<Agent>(agent.realm(), target, agent,
                        {
                            {"startWorker", start_worker},
                            {"takeThreadId",
                             [](Agent& agent, const Arguments& /*arguments*/) {
                               return agent.realm().number(++agent.shared()->last_thread_id);
                             }},
                            {"stopWorker",
                             [](Agent& /*agent*/, const Arguments& arguments) {
                               arguments.native<WorkerObject>(0).worker->stop();
                               return JsValue{};
                             }},
                            {"workerStatus",
                             [](Agent& agent, const Arguments& arguments) {
                               const std::optional<int> status =
                                   arguments.native<WorkerObject>(0).worker->status();
                               return status ? agent.realm().number(*status) : JsValue{};
                             }},
                        });
}

}  // namespace backstop::js
