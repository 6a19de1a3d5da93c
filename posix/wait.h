// The one place where a guest's call blocks, so that an interruption always wakes it, and so that
// it never keeps the guest's other threads from their files.
#pragma once

#include <poll.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>
#include <span>

namespace backstop::posix {

using Deadline = std::chrono::steady_clock::time_point;
using Delay = std::chrono::duration<uint64_t, std::nano>;

/// The time that lies `delay` from now, or the end of time if that would overflow.
Deadline deadline_after(Delay delay);

/// Thrown out of a call whose store was interrupted. The guest never sees it.
struct Interrupted {};

/// Guards all of one guest's descriptors and files. It does nothing until it is enabled.
class ProcessLock {
 public:
  /// The first time must be before the guest has a second thread.
  void enable() { is_enabled_ = true; }
  [[nodiscard]] bool is_enabled() const { return is_enabled_.load(std::memory_order_relaxed); }

  [[nodiscard]] std::unique_lock<std::mutex> hold() {
    return is_enabled() ? std::unique_lock{mutex_} : std::unique_lock<std::mutex>{};
  }

 private:
  friend class Waiter;

  std::atomic<bool> is_enabled_ = false;
  std::mutex mutex_;
  /// What wakes each call that waits for a file in memory.
  std::list<std::function<void()>> watchers_;
};

/// One call. It takes the lock when it first needs it, and lets go whenever it blocks.
class Waiter {
 public:
  /// Lets go of the lock while it exists. A call needs one to run the guest.
  class Pause {
   public:
    explicit Pause(const Waiter& waiter);
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause();

   private:
    const Waiter& waiter_;
    bool was_holding_;
  };

  /// A waiter that nothing interrupts.
  Waiter() = default;
  explicit Waiter(ProcessLock& lock) : lock_(&lock) {}
  Waiter(const Waiter&) = delete;
  Waiter& operator=(const Waiter&) = delete;
  virtual ~Waiter() {
    if (hold_.owns_lock()) {
      tell_watchers();
    }
  }

  /// Whether another thread could change a file in memory.
  [[nodiscard]] bool has_company() const { return lock_ != nullptr && lock_->is_enabled(); }

  /// Blocks until a request has an event or the deadline has passed. Returns whether one has.
  bool wait(std::span<pollfd> requests, Deadline deadline = Deadline::max());
  /// Also returns once another thread has made a call. It needs company.
  void wait_for_change(std::span<pollfd> requests, Deadline deadline = Deadline::max());

  /// Throws Interrupted if an interruption is pending. Long calls do this between their steps.
  void check_interruption() const {
    if (is_interrupted()) {
      throw Interrupted{};
    }
  }

 protected:
  void hold_lock() const {
    if (has_company() && !hold_.owns_lock()) {
      hold_ = lock_->hold();
    }
  }

 private:
  [[nodiscard]] virtual bool is_interrupted() const { return false; }
  /// A descriptor that is readable while an interruption is pending, or -1.
  virtual int interruption_descriptor() { return -1; }
  /// A sleep that needs no descriptor, of which a thousand threads would have too many. It may end
  /// early, and does so when the result of `alarm` is called. Only a waiter with company naps.
  virtual void nap_until(Deadline /*deadline*/) {}
  virtual std::function<void()> alarm() { return {}; }
  /// Calls `wait`, without the lock.
  virtual void while_blocked(const std::function<void()>& wait) { wait(); }

  bool block(std::span<pollfd> requests, Deadline deadline, int watcher);
  void tell_watchers() const;

  ProcessLock* lock_ = nullptr;
  mutable std::unique_lock<std::mutex> hold_;
};

}  // namespace backstop::posix
