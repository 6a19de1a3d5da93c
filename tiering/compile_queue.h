// The background thread that compiles hot functions. Thread-safe.
//
// The thread starts with the first job, and takes the job whose function is being
// interpreted the most for its size, or else the oldest of those that can wait. `fork` waits until
// no job is running, so the child inherits none of the compiler's locks; the child's own thread
// starts when it is asked to `resume`.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace backstop::tiering {

class CompileQueue {
 public:
  struct Job {
    const void* owner;
    const std::atomic<uint32_t>* heat;  // Lives as long as the owner. Null if it can wait.
    size_t size;
    std::function<void()> run;  // Does not throw.
  };

  CompileQueue();
  ~CompileQueue();
  CompileQueue(const CompileQueue&) = delete;
  CompileQueue& operator=(const CompileQueue&) = delete;

  // Throws std::system_error if the thread cannot start.
  void add(Job job);
  // Goes on with the jobs that a forked process inherited. Otherwise it costs one load.
  void resume() noexcept;
  // Drops the owner's jobs, and waits for the one that is running.
  void cancel(const void* owner);

 private:
  struct Worker {
    std::condition_variable changed;
    std::thread thread;
  };

  struct Waiting {
    Job job;
    float urgency = 0;
  };

  static void before_fork();
  static void after_fork_in_parent();
  static void after_fork_in_child();

  void start();
  void work(Worker& worker);
  bool has_jobs() const { return !jobs_.empty() || !next_jobs_.empty() || !idle_jobs_.empty(); }
  void rank_jobs();
  Job take_job();

  std::mutex mutex_;
  std::unique_ptr<Worker> worker_;  // Null until there is a thread.
  std::vector<Waiting> jobs_;
  std::vector<Job> next_jobs_;  // The most urgent last.
  std::deque<Job> idle_jobs_;
  const void* running_owner_ = nullptr;
  bool is_paused_ = false;
  bool is_stopping_ = false;
  std::atomic<bool> has_inherited_jobs_ = false;
};

}  // namespace backstop::tiering
