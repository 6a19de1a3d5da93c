// The background thread that compiles hot functions. Thread-safe.
//
// The thread starts with the first job, and always takes the job whose function is being
// interpreted the most for its size.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace backstop::tiering {

class CompileQueue {
 public:
  struct Job {
    const void* owner;
    const std::atomic<uint32_t>* heat;  // Lives as long as the owner.
    size_t size;
    std::function<void()> run;  // Does not throw.
  };

  CompileQueue() = default;
  ~CompileQueue();
  CompileQueue(const CompileQueue&) = delete;
  CompileQueue& operator=(const CompileQueue&) = delete;

  // Throws std::system_error if the thread cannot start.
  void add(Job job);
  // Drops the owner's jobs, and waits for the one that is running.
  void cancel(const void* owner);

 private:
  void work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Job> jobs_;
  const void* running_owner_ = nullptr;
  bool is_stopping_ = false;
  std::thread thread_;
};

}  // namespace backstop::tiering
