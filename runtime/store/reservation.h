// A range of address space, of which a growing prefix can be read and written.
//
// Pages begin as zero and take memory only once they are touched. A few dropped reservations are
// kept, emptied, for the next store: mapping gigabytes afresh costs more than instantiating.
#pragma once

#include <cstddef>
#include <cstdint>

namespace backstop::rt {

class Reservation {
 public:
  // Sizes and offsets are multiples of this, which every system's page size divides.
  static constexpr uint64_t alignment = 65536;

  static constexpr uint64_t round_up(uint64_t bytes) {
    return (bytes + alignment - 1) & ~(alignment - 1);
  }

  // Throws ResourceError.
  explicit Reservation(uint64_t size);
  ~Reservation();
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;

  std::byte* base() const { return base_; }
  uint64_t size() const { return size_; }
  uint64_t committed() const { return committed_; }
  bool contains(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(base_) < size_;
  }

  // Makes at least the first `bytes` accessible. False if they do not fit or the system refuses.
  [[nodiscard]] bool commit(uint64_t bytes) noexcept;

  // Asks for huge pages from `offset` to the end of what is committed.
  void prefer_huge_pages(uint64_t offset) const noexcept;

  // Zeroes a committed range, which need not be aligned, and gives its whole pages back.
  void discard(uint64_t offset, uint64_t bytes) const noexcept;

 private:
  std::byte* base_;
  uint64_t size_;
  uint64_t committed_ = 0;
};

}  // namespace backstop::rt
