#include "tiering/compile_queue.h"

#include <pthread.h>

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

#include "runtime/module/lasting.h"

namespace backstop::tiering {
namespace {

// The handlers of `fork` belong to the process, so they find the queues here.
struct Registry {
  std::mutex mutex;
  std::vector<CompileQueue*> queues;
  // Those of the parent's threads, which can be neither joined nor destroyed.
  std::vector<const void*> abandoned_workers;
};

Registry& registry() {
  static Registry& instance = rt::lasting(new Registry);
  return instance;
}

}  // namespace

CompileQueue::CompileQueue() {
  const std::scoped_lock lock{registry().mutex};
  registry().queues.push_back(this);
}

CompileQueue::~CompileQueue() {
  {
    const std::scoped_lock lock{registry().mutex, mutex_};
    std::erase(registry().queues, this);
    is_stopping_ = true;
  }
  if (worker_) {
    worker_->changed.notify_all();
    worker_->thread.join();
  }
}

void CompileQueue::add(Job job) {
  // Later than the code space's handlers, so that these run before it is locked and copied.
  static std::once_flag has_fork_handlers;
  std::call_once(has_fork_handlers, pthread_atfork, before_fork, after_fork_in_parent,
                 after_fork_in_child);

  const std::scoped_lock lock{mutex_};
  start();
  if (job.heat != nullptr) {
    jobs_.push_back({std::move(job)});
  } else {
    idle_jobs_.push_back(std::move(job));
  }
  worker_->changed.notify_all();
}

void CompileQueue::resume() noexcept {
  if (!has_inherited_jobs_.load(std::memory_order_relaxed) ||
      !has_inherited_jobs_.exchange(false)) {
    return;
  }
  try {
    const std::scoped_lock lock{mutex_};
    start();
  } catch (const std::exception&) {
    return;  // The next job tries again.
  }
}

void CompileQueue::cancel(const void* owner) {
  std::unique_lock lock{mutex_};
  const auto is_its_own = [&](const Job& job) { return job.owner == owner; };
  std::erase_if(jobs_, [&](const Waiting& waiting) { return is_its_own(waiting.job); });
  std::erase_if(next_jobs_, is_its_own);
  std::erase_if(idle_jobs_, is_its_own);
  if (worker_) {
    worker_->changed.wait(lock, [&] { return running_owner_ != owner; });
  }
}

void CompileQueue::start() {
  if (!worker_) {
    auto worker = std::make_unique<Worker>();
    worker->thread = std::thread{&CompileQueue::work, this, std::ref(*worker)};
    worker_ = std::move(worker);
  }
}

// Heat changes all the time, so the jobs are ranked afresh, but a long queue not for each job.
void CompileQueue::rank_jobs() {
  constexpr size_t jobs_for_each_ranked = 64;
  const size_t count = 1 + jobs_.size() / jobs_for_each_ranked;
  for (Waiting& waiting : jobs_) {
    const uint32_t heat = waiting.job.heat->load(std::memory_order_relaxed);
    waiting.urgency = static_cast<float>(heat) / static_cast<float>(waiting.job.size);
  }
  const auto first = jobs_.end() - static_cast<ptrdiff_t>(count);
  std::ranges::nth_element(jobs_, first, {}, &Waiting::urgency);
  std::ranges::sort(first, jobs_.end(), {}, &Waiting::urgency);
  for (Waiting& waiting : std::span{first, jobs_.end()}) {
    next_jobs_.push_back(std::move(waiting.job));
  }
  jobs_.erase(first, jobs_.end());
}

CompileQueue::Job CompileQueue::take_job() {
  if (next_jobs_.empty() && !jobs_.empty()) {
    rank_jobs();
  }
  if (next_jobs_.empty()) {
    Job job = std::move(idle_jobs_.front());
    idle_jobs_.pop_front();
    return job;
  }
  Job job = std::move(next_jobs_.back());
  next_jobs_.pop_back();
  return job;
}

void CompileQueue::work(Worker& worker) {
  std::unique_lock lock{mutex_};
  while (true) {
    worker.changed.wait(lock, [&] { return is_stopping_ || (!is_paused_ && has_jobs()); });
    if (is_stopping_) {
      return;
    }
    const Job job = take_job();
    running_owner_ = job.owner;
    lock.unlock();
    job.run();
    lock.lock();
    running_owner_ = nullptr;
    worker.changed.notify_all();
  }
}

// Leaves the registry and every queue locked.
void CompileQueue::before_fork() {
  registry().mutex.lock();
  for (CompileQueue* queue : registry().queues) {
    std::unique_lock lock{queue->mutex_};
    queue->is_paused_ = true;
    if (queue->worker_) {
      queue->worker_->changed.wait(lock, [&] { return queue->running_owner_ == nullptr; });
    }
    queue->is_paused_ = false;
    std::ignore = lock.release();
  }
}

void CompileQueue::after_fork_in_parent() {
  for (CompileQueue* queue : registry().queues) {
    if (queue->worker_) {
      queue->worker_->changed.notify_all();
    }
    queue->mutex_.unlock();
  }
  registry().mutex.unlock();
}

void CompileQueue::after_fork_in_child() {
  for (CompileQueue* queue : registry().queues) {
    if (queue->worker_) {
      registry().abandoned_workers.push_back(queue->worker_.release());
    }
    queue->has_inherited_jobs_ = queue->has_jobs();
    queue->mutex_.unlock();
  }
  registry().mutex.unlock();
}

}  // namespace backstop::tiering
