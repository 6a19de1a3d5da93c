// The threads that the guests of one main store have started (threads.h). Thread-safe.
//
// The main store owns the group, and stops it before it ends.
#pragma once

#include <backstop/backstop.h>

#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "api/host_thread.h"
#include "api/interruption.h"
#include "api/recent_throws.h"
#include "api/threads.h"

namespace backstop::detail {

class ThreadGroup {
 public:
  using Prepare = std::function<internal::ThreadBody(Store& store)>;

  enum class Start : uint8_t { pending, running, refused };
  // What a new thread tells its creator.
  struct Handshake {
    std::shared_ptr<rt::Wakeable> creator;
    std::atomic<Start> state = Start::pending;
  };

  explicit ThreadGroup(StoreState& main);
  ThreadGroup(const ThreadGroup&) = delete;
  ThreadGroup& operator=(const ThreadGroup&) = delete;
  ~ThreadGroup() { stop(); }

  const std::shared_ptr<rt::MemoryLimit>& memory_limit() const { return memory_limit_; }
  rt::ThreadNumber take_number() { return rt::ThreadNumber{++last_number_}; }

  // False if it is refused at once.
  bool start(Prepare prepare, const std::shared_ptr<Handshake>& handshake);

  // The rest is for the main thread.

  void stop() noexcept;
  // Of the threads that `stop` has ended since the last time.
  std::vector<Backtrace> take_backtraces();
  // What has ended the guest on another thread, once. It withdraws the interruption for that.
  std::optional<Failure> take_failure();
  // The store of the last such thread, or null.
  Store* failed_store();
  std::vector<internal::Throws> last_throws();

 private:
  struct Member {
    std::optional<Interrupter> interrupter;
    bool has_finished = false;
    std::optional<HostThread> thread;
  };

  void run(Member& member, Prepare prepare, Handshake& handshake) noexcept;
  void admit(Member& member, const Store& store);
  void conclude(const Failure& failure, std::unique_ptr<Store>& store);
  void keep_throws(Store& store);
  void interrupt_members();

  Engine engine_;
  StoreLimits limits_;
  size_t stack_size_;
  std::shared_ptr<rt::MemoryLimit> memory_limit_;
  std::shared_ptr<Interruption> main_;
  std::atomic<uint32_t> last_number_ = 0;

  std::mutex mutex_;
  std::list<Member> members_;
  bool is_stopping_ = false;
  std::vector<Backtrace> backtraces_;
  std::vector<internal::Throws> last_throws_;
  std::optional<Failure> failure_;
  // An exception can be described only while its store is there.
  std::unique_ptr<Store> failed_store_;
};

}  // namespace backstop::detail
