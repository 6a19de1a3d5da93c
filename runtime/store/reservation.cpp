#include "runtime/store/reservation.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <mutex>
#include <system_error>
#include <utility>

#include "runtime/store/budget.h"

namespace backstop::rt {
namespace {

struct Range {
  std::byte* base = nullptr;
  uint64_t size = 0;
};

// Wholly inaccessible ranges that no store is using.
class Pool {
 public:
  // Null if it has none of that size.
  std::byte* take(uint64_t size) {
    const std::scoped_lock lock{mutex_};
    auto* const found = std::ranges::find(ranges_, size, &Range::size);
    return found == ranges_.end() ? nullptr : std::exchange(*found, {}).base;
  }

  // Gives the range that had to make way, or an empty one.
  Range put(Range range) {
    const std::scoped_lock lock{mutex_};
    auto* place = std::ranges::find(ranges_, nullptr, &Range::base);
    if (place == ranges_.end()) {
      place = &ranges_[evictions_++ % capacity];
    }
    return std::exchange(*place, range);
  }

 private:
  static constexpr size_t capacity = 16;

  std::mutex mutex_;
  std::array<Range, capacity> ranges_{};
  size_t evictions_ = 0;
};

constinit Pool pool;

void* map_inaccessible(void* address, uint64_t size, int flags) {
  return mmap(address, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
}

std::byte* reserve(uint64_t size) {
  if (std::byte* pooled = pool.take(size)) {
    return pooled;
  }
  void* base = map_inaccessible(nullptr, size, 0);
  if (base == MAP_FAILED) {
    const std::string reason = std::generic_category().message(errno);
    throw ResourceError{fmt::format(
        "the system refused {} bytes of address space (see ulimit -v): {}", size, reason)};
  }
  return static_cast<std::byte*>(base);
}

}  // namespace

Reservation::Reservation(uint64_t size) : base_(reserve(size)), size_(size) {}

Reservation::~Reservation() {
  Range unwanted{base_, size_};
  if (committed_ == 0 || map_inaccessible(base_, committed_, MAP_FIXED) != MAP_FAILED) {
    unwanted = pool.put(unwanted);
  }
  if (unwanted.base != nullptr) {
    munmap(unwanted.base, unwanted.size);
  }
}

bool Reservation::commit(uint64_t bytes) noexcept {
  if (bytes <= committed_) {
    return true;
  }
  if (bytes > size_) {
    return false;
  }
  const uint64_t end = round_up(bytes);
  if (mprotect(base_ + committed_, end - committed_, PROT_READ | PROT_WRITE) != 0) {
    return false;
  }
  committed_ = end;
  return true;
}

void Reservation::prefer_huge_pages(uint64_t offset) const noexcept {
  if (offset < committed_) {
    madvise(base_ + offset, committed_ - offset, MADV_HUGEPAGE);
  }
}

void Reservation::discard(uint64_t offset, uint64_t bytes) const noexcept {
  const auto page_mask = static_cast<uint64_t>(getpagesize()) - 1;
  const uint64_t end = offset + bytes;
  const uint64_t pages_begin = (offset + page_mask) & ~page_mask;
  const uint64_t pages_end = end & ~page_mask;
  // Locked pages cannot be given back.
  if (pages_begin >= pages_end ||
      madvise(base_ + pages_begin, pages_end - pages_begin, MADV_DONTNEED) != 0) {
    std::memset(base_ + offset, 0, bytes);
    return;
  }
  std::memset(base_ + offset, 0, pages_begin - offset);
  std::memset(base_ + pages_end, 0, end - pages_end);
}

}  // namespace backstop::rt
