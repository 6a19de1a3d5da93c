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

std::optional<Worker::Ending> Worker::ending() {
  const std::scoped_lock lock{mutex_};
  return ending_;
}

void Worker::wait_until(std::chrono::steady_clock::time_point deadline) {
  std::unique_lock lock{mutex_};
  finished_.wait_until(lock, deadline, [this] { return ending_.has_value(); });
}

void Worker::finish(Ending ending) {
  const std::scoped_lock lock{mutex_};
  ending_ = ending;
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

constexpr uint64_t room_for_the_host = uint64_t{2} << 20U;
constexpr uint64_t largest_stack = uint64_t{4} << 30U;

struct WorkerObject final : Native {
  static constexpr const char* name = "a worker";
  std::shared_ptr<Worker> worker;
};

void run_worker(const std::shared_ptr<Worker>& worker, const std::shared_ptr<ScriptProcess>& shared,
                std::unique_ptr<Store> store, std::shared_ptr<Endpoint> control) {
  const uint64_t stack_size = std::min(shared->limits.max_stack, largest_stack) + room_for_the_host;
  Worker::Ending ending;
  static_cast<void>(attempt([&] {
    run_with_stack(stack_size, [&] {
      Agent agent{shared, std::move(store)};
      agent.run(control);
      ending = {agent.realm().exit_status().value_or(ending.status),
                agent.realm().is_out_of_memory()};
    });
  }));
  store.reset();
  control.reset();
  --shared->running_workers;
  worker->finish(ending);
}

JsValue start_worker(Agent& agent, const Arguments& arguments) {
  const std::shared_ptr<ScriptProcess>& shared = agent.shared();
  std::shared_ptr<Endpoint> control = std::move(arguments.native<PortObject>(0).endpoint);
  posix::require(control != nullptr, EBADF);
  std::unique_ptr<Store> store = make_companion_store(agent.realm().store());
  auto object = std::make_unique<WorkerObject>();
  object->worker = std::make_shared<Worker>(store->interrupter(), agent.doorbell());
  std::erase_if(agent.workers(), [](const auto& worker) { return worker->ending().has_value(); });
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

JsValue worker_ending(Agent& agent, const Arguments& arguments) {
  const Realm& realm = agent.realm();
  const std::optional<Worker::Ending> ending = arguments.native<WorkerObject>(0).worker->ending();
  return ending
             ? realm.array({realm.number(ending->status), realm.boolean(ending->is_out_of_memory)})
             : JsValue{};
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
                            {"workerEnding", worker_ending},
                        });
}

}  // namespace backstop::js
