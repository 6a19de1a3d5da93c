// The bytes that a store's memories, tables and heap may take together.
#pragma once

#include <cstdint>
#include <stdexcept>

namespace backstop::rt {

// A limit or the operating system refused a memory, a table or a stack. what() says which.
class ResourceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Budget {
 public:
  explicit Budget(uint64_t limit) : limit_(limit) {}

  uint64_t limit() const { return limit_; }
  uint64_t used() const { return used_; }
  bool has_room(uint64_t bytes) const { return bytes <= limit_ - used_; }

  // The caller has checked has_room.
  void charge(uint64_t bytes) { used_ += bytes; }
  void refund(uint64_t bytes) { used_ -= bytes; }

 private:
  uint64_t limit_;
  uint64_t used_ = 0;
};

}  // namespace backstop::rt
