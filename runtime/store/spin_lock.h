// A lock for a few instructions that cannot block. It costs one atomic operation and no call, where
// a mutex costs two of each.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace backstop::rt {

class SpinLock {
 public:
  void lock() noexcept {
    while (is_held_.exchange(true, std::memory_order_acquire))
      [[unlikely]] {
        // Unlike yielding, this lets a holder of a lower priority run.
        std::this_thread::sleep_for(std::chrono::microseconds{1});
      }
  }
  void unlock() noexcept { is_held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> is_held_ = false;
};

}  // namespace backstop::rt
