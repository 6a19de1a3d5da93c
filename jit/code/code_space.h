// The address range that holds all machine code of the process. Thread-safe.
//
// It is one reservation, so that any code reaches any other with a 32-bit displacement and the
// fault handler knows compiled code by its address. No page is both writable and executable: the
// same memory is mapped twice, once to run and once to write. That memory is shared, so `fork`
// would not copy it; the child is given a copy explicitly.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>

namespace backstop::jit {

class CodeSpace {
 public:
  static constexpr size_t capacity = size_t{1} << 30;

  // Throws std::system_error if the system refuses the mappings.
  static CodeSpace& instance();

  // At least `size` bytes, in whole pages. Throws std::bad_alloc.
  std::span<const uint8_t> allocate(size_t size);
  void release(std::span<const uint8_t> pages);

  uint8_t* writable(const uint8_t* code) const { return writable_ + (code - executable_); }
  bool contains(uintptr_t address) const {
    return address - reinterpret_cast<uintptr_t>(executable_) < capacity;
  }

 private:
  CodeSpace();

  void before_fork();
  void after_fork_in_parent();
  void after_fork_in_child();

  uint8_t* writable_;
  uint8_t* childs_copy_ = nullptr;  // During a fork.
  const uint8_t* executable_ = nullptr;
  std::mutex mutex_;
  std::map<const uint8_t*, size_t> free_;  // No two are adjacent.
};

}  // namespace backstop::jit
