#include "runtime/store/reservation.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cerrno>
#include <cstring>
#include <mutex>
#include <system_error>
#include <utility>

#include "runtime/store/budget.h"
#include "runtime/store/pages.h"

namespace backstop::rt {
namespace {

using Contents = Reservation::Contents;

struct Range {
  std::byte* base = nullptr;
  uint64_t size = 0;
  uint64_t committed = 0;
  Contents contents = Contents::nothing;
};

// Ranges that no store is using.
class Pool {
 public:
  // One of that size, with those contents or else with none. Empty if there is neither.
  Range take(uint64_t size, Contents contents = Contents::nothing) {
    const std::scoped_lock lock{mutex_};
    for (const Contents wanted : {contents, Contents::nothing}) {
      for (Range& range : ranges_) {
        if (range.size == size && range.contents == wanted) {
          return std::exchange(range, {});
        }
      }
    }
    return {};
  }

  void drop(Contents contents) {
    const std::scoped_lock lock{mutex_};
    for (Range& range : ranges_) {
      if (range.contents == contents) {
        munmap(range.base, range.size);
        range = {};
      }
    }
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

  // Gives its ranges back to the system, and says whether it had any.
  bool drain() {
    const std::scoped_lock lock{mutex_};
    return unmap_all();
  }

  // A child of `fork` may have inherited it locked.
  void drain_unless_locked() {
    if (const std::unique_lock lock{mutex_, std::try_to_lock}) {
      unmap_all();
    }
  }

 private:
  static constexpr size_t capacity = 16;

  bool unmap_all() {
    bool had_any = false;
    for (Range& range : ranges_) {
      if (range.base != nullptr) {
        munmap(range.base, range.size);
        had_any = true;
      }
      range = {};
    }
    return had_any;
  }

  std::mutex mutex_;
  std::array<Range, capacity> ranges_{};
  size_t evictions_ = 0;
};

constinit Pool pool;

// For when the library is unloaded. At exit it does no harm, since the pool stays usable.
[[gnu::destructor]] void drain_pool() {
  pool.drain_unless_locked();
}

// Of the reservations that are in use.
constinit std::atomic<uint64_t> reserved_bytes = 0;
constinit std::atomic<uint64_t> reservation_count = 0;

uint64_t limit_on(decltype(RLIMIT_AS) resource) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(resource, &limit);
  return limit.rlim_cur;
}

// What reservations may share. A quarter of a limit stays for code, threads and malloc.
uint64_t size_of_address_space() {
  // Stacks lie near its top.
  const auto stack = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  return std::min<uint64_t>(limit_on(RLIMIT_AS) / 4 * 3, std::bit_ceil(stack));
}

// The most that the next reservation should take: with n stores, about 1/n of what is left.
uint64_t fair_share() {
  const uint64_t total = size_of_address_space();
  const uint64_t left = total - std::min<uint64_t>(total, reserved_bytes);
  // A store has about two, and the first memory takes half.
  return left / (reservation_count + 3) * 2 / Reservation::alignment * Reservation::alignment;
}

void* map_inaccessible(void* address, uint64_t size, int flags) {
  return mmap(address, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
}

// Null if the system refuses.
std::byte* reserve(uint64_t size) {
  if (std::byte* pooled = pool.take(size).base) {
    return pooled;
  }
  void* base = map_inaccessible(nullptr, size, 0);
  if (base == MAP_FAILED && pool.drain()) {
    base = map_inaccessible(nullptr, size, 0);
  }
  return base == MAP_FAILED ? nullptr : static_cast<std::byte*>(base);
}

}  // namespace

bool Reservation::is_crowded() {
  // Each can be two mappings, and Linux allows 65,530 by default.
  constexpr uint64_t most_at_ease = 20'000;
  return reservation_count > most_at_ease;
}

uint64_t Reservation::process_limit() {
  return std::min(limit_on(RLIMIT_AS), limit_on(RLIMIT_DATA));
}

Contents Reservation::name_contents() {
  static constinit std::atomic<uint64_t> next = static_cast<uint64_t>(Contents::first_named);
  return Contents{next++};
}

void Reservation::forget(Contents contents) {
  pool.drop(contents);
}

Reservation::Reservation(const Request& request)
    : size_(round_up(request.ideal.value_or(request.wanted))) {
  const Range pooled = pool.take(size_, request.contents);
  base_ = pooled.base;
  committed_ = pooled.committed;
  if (base_ == nullptr && request.ideal && size_ <= fair_share()) {
    base_ = reserve(size_);
  }
  if (base_ == nullptr) {
    const uint64_t wanted = round_up(request.wanted);
    const bool takes_all = request.is_chosen && limit_on(RLIMIT_AS) != RLIM_INFINITY;
    reserve_share(round_up(std::max<uint64_t>(request.least, 1)),
                  takes_all ? wanted : std::min(wanted, fair_share()));
  }
  reserved_bytes += size_;
  ++reservation_count;
}

void Reservation::reserve_share(uint64_t least, uint64_t wanted) {
  size_ = std::max(least, wanted);
  if (is_crowded()) {
    // The system aligns large mappings to huge pages, and a gap would keep two from merging.
    constexpr uint64_t huge_page = uint64_t{2} << 20;
    size_ = (size_ + huge_page - 1) / huge_page * huge_page;
  }
  while ((base_ = reserve(size_)) == nullptr) {
    if (size_ == least) {
      const std::string reason = std::generic_category().message(errno);
      throw ResourceError{fmt::format(
          "the system refused {} bytes of address space (see ulimit -v): {}", size_, reason)};
    }
    size_ = std::max(least, round_up(size_ / 2));
  }
}

Reservation::~Reservation() {
  if (base_ != nullptr) {
    hand_on(Contents::nothing, 0);
  }
}

void Reservation::hand_on(Contents contents, uint64_t bytes) noexcept {
  // Committed pages count against `ulimit -d`.
  if (bytes == 0 || limit_on(RLIMIT_DATA) != RLIM_INFINITY) {
    contents = Contents::nothing;
    bytes = 0;
  }
  reserved_bytes -= size_;
  --reservation_count;
  Range unwanted{std::exchange(base_, nullptr), size_, bytes, contents};
  if (committed_ == bytes ||
      map_inaccessible(unwanted.base + bytes, committed_ - bytes, MAP_FIXED) != MAP_FAILED) {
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

bool Reservation::commit_all() noexcept {
  // MAP_STACK only declines huge pages.
  constexpr int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE | MAP_STACK;
  if (mmap(base_, size_, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED) {
    // The range may be gone now, and must not go to anyone else.
    map_inaccessible(base_, size_, MAP_FIXED);
    return false;
  }
  committed_ = size_;
  return true;
}

bool Reservation::protect(uint64_t bytes) const noexcept {
  return mprotect(base_, bytes, PROT_NONE) == 0;
}

void Reservation::advise_huge_pages(uint64_t begin, uint64_t end, bool are_wanted) const noexcept {
  if (begin < end) {
    madvise(base_ + begin, end - begin, are_wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  }
}

bool Reservation::shed_from(uint64_t offset) const noexcept {
  return offset >= committed_ || madvise(base_ + offset, committed_ - offset, MADV_DONTNEED) == 0;
}

void Reservation::discard(uint64_t offset, uint64_t bytes) const noexcept {
  discard_pages({reinterpret_cast<uint8_t*>(base_) + offset, bytes});
}

}  // namespace backstop::rt
