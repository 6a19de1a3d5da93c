// The bytes that memories, tables and heaps may take together.
//
// The stores of a guest's threads have one MemoryLimit. Each draws on it through a Budget, which
// gives back what is left when the store ends.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <utility>

namespace backstop::rt {

// A limit or the operating system refused a memory, a table or a stack. what() says which.
class ResourceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Thread-safe.
class MemoryLimit {
 public:
  static constexpr uint64_t unlimited = UINT64_MAX;

  explicit MemoryLimit(uint64_t size) : size_(size), room_(size) {}

  uint64_t size() const { return size_; }
  uint64_t room() const { return room_.load(std::memory_order_relaxed); }

  [[nodiscard]] bool try_charge(uint64_t bytes) {
    for (uint64_t left = room(); bytes <= left;) {
      if (room_.compare_exchange_weak(left, left - bytes, std::memory_order_relaxed)) {
        return true;
      }
    }
    return false;
  }
  void refund(uint64_t bytes) { room_.fetch_add(bytes, std::memory_order_relaxed); }

 private:
  uint64_t size_;
  std::atomic<uint64_t> room_;
};

class Budget {
 public:
  explicit Budget(std::shared_ptr<MemoryLimit> limit) : limit_(std::move(limit)) {}
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;
  ~Budget() { limit_->refund(charged_); }

  const std::shared_ptr<MemoryLimit>& shared_limit() const { return limit_; }
  uint64_t limit() const { return limit_->size(); }
  // By everything that has the same limit.
  uint64_t used() const { return limit_->size() - limit_->room(); }
  bool has_room(uint64_t bytes) const { return bytes <= limit_->room(); }

  [[nodiscard]] bool try_charge(uint64_t bytes) {
    const bool fits = limit_->try_charge(bytes);
    charged_ += fits ? bytes : 0;
    return fits;
  }
  void refund(uint64_t bytes) {
    limit_->refund(bytes);
    charged_ -= bytes;
  }

 private:
  std::shared_ptr<MemoryLimit> limit_;
  uint64_t charged_ = 0;
};

}  // namespace backstop::rt
