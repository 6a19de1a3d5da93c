// Who is waiting at which address of a shared memory. Thread-safe.
//
// The kernel's futex could not wait for 64 bits, nor let an interruption wake just one thread. So
// the queue is kept here, and each thread sleeps in a place of its own.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/store/parker.h"

namespace backstop::rt {

class WaitQueue {
 public:
  // One wait. It ends with a notification or with `cancel`, and must last until then.
  struct Waiter {
    uint64_t address;
    std::shared_ptr<Wakeable> target;  // A notification takes it.
    std::atomic<bool> is_notified = false;
  };

  // Adds the waiter if `should_wait()`. No notification can come in between.
  template <typename Test>
  bool add_if(Waiter& waiter, Test should_wait) {
    Bucket& bucket = bucket_of(waiter.address);
    const std::scoped_lock lock{bucket.mutex};
    const bool waits = should_wait();
    if (waits) {
      bucket.waiters.push_back(&waiter);
    }
    return waits;
  }

  // False if a notification has come first.
  bool cancel(Waiter& waiter);

  // Wakes up to `count` waiters, oldest first, and returns how many.
  uint32_t notify(uint64_t address, uint32_t count);

 private:
  static constexpr size_t cache_line = 64;
  static constexpr size_t bucket_count = 61;  // A prime, since addresses are aligned.

  struct alignas(cache_line) Bucket {
    std::mutex mutex;
    std::vector<Waiter*> waiters;
  };

  Bucket& bucket_of(uint64_t address) { return buckets_[address % bucket_count]; }

  std::array<Bucket, bucket_count> buckets_;
};

}  // namespace backstop::rt
