#include "api/compile_queue.h"

#include <algorithm>
#include <utility>

namespace backstop::tiering {

CompileQueue::~CompileQueue() {
  {
    const std::scoped_lock lock{mutex_};
    is_stopping_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) {
    thread_.join();
  }
}

void CompileQueue::add(Job job) {
  {
    const std::scoped_lock lock{mutex_};
    if (!thread_.joinable()) {
      thread_ = std::thread{&CompileQueue::work, this};
    }
    jobs_.push_back(std::move(job));
  }
  changed_.notify_all();
}

void CompileQueue::cancel(const void* owner) {
  std::unique_lock lock{mutex_};
  std::erase_if(jobs_, [&](const Job& job) { return job.owner == owner; });
  changed_.wait(lock, [&] { return running_owner_ != owner; });
}

void CompileQueue::work() {
  const auto urgency = [](const Job& job) {
    return static_cast<float>(job.heat->load(std::memory_order_relaxed)) /
           static_cast<float>(job.size);
  };
  std::unique_lock lock{mutex_};
  while (true) {
    changed_.wait(lock, [&] { return is_stopping_ || !jobs_.empty(); });
    if (is_stopping_) {
      return;
    }
    std::swap(*std::ranges::max_element(jobs_, {}, urgency), jobs_.back());
    const Job job = std::move(jobs_.back());
    jobs_.pop_back();
    running_owner_ = job.owner;
    lock.unlock();
    job.run();
    lock.lock();
    running_owner_ = nullptr;
    changed_.notify_all();
  }
}

}  // namespace backstop::tiering
