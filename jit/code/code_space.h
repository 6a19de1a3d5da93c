// The address range that holds all machine code of the process. Thread-safe.
//
// It is one reservation, so that most branches reach their targets and the fault handler knows
// compiled code by its address. No page is both writable and executable: the same memory is mapped
// twice, once to run and once to write.
//
// That memory is shared, so `fork` would not copy it, and the parent may change or free any of it
// afterwards. So the parent makes a copy, which the child moves into memory of its own. If the
// system refuses either, the child's code is *lost*: it can be neither run nor added to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <vector>

namespace backstop::jit {

class CodeSpace {
 public:
  // An allocation of this size gets one page, if the system will give it.
  static constexpr size_t huge_page_size = size_t{2} << 20;

  // Throws std::system_error if the system refuses the mappings.
  static CodeSpace& instance();
  ~CodeSpace();
  CodeSpace(const CodeSpace&) = delete;
  CodeSpace& operator=(const CodeSpace&) = delete;

  // At least `size` bytes, in whole pages. Throws std::bad_alloc.
  std::span<const uint8_t> allocate(size_t size);
  void release(std::span<const uint8_t> pages);

  uint8_t* writable(const uint8_t* code) const { return writable_ + (code - executable_); }
  // Makes what was written visible to instruction fetches, where caches do not see to that.
  static void flush(std::span<const uint8_t> code);
  size_t capacity() const { return capacity_; }
  bool contains(uintptr_t address) const {
    return address - reinterpret_cast<uintptr_t>(executable_) < capacity_;
  }
  // Async-signal-safe.
  bool is_lost() const { return is_lost_; }

 private:
  CodeSpace();

  std::span<const uint8_t> take(size_t size, size_t alignment);
  void before_fork();
  void after_fork_in_parent();
  void after_fork_in_child();

  bool restore_copy();
  template <typename Visit>
  void for_each_used_run(Visit visit) const;

  size_t capacity_;
  uint8_t* writable_;
  std::vector<uint8_t> childs_copy_;  // During a fork: the runs that are in use, end to end.
  bool is_lost_ = false;
  const uint8_t* executable_ = nullptr;
  std::mutex mutex_;
  std::map<const uint8_t*, size_t> free_;  // No two are adjacent.
};

}  // namespace backstop::jit
