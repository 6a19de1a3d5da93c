#include "runtime/store/page_scanner.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <new>

namespace backstop::rt {
namespace {

// PAGEMAP_SCAN, which the headers of older kernels lack.
namespace pagemap {

constexpr uint64_t is_file = 1U << 2U;
constexpr uint64_t is_present = 1U << 3U;
constexpr uint64_t is_swapped = 1U << 4U;

struct Run {
  uint64_t start;
  uint64_t end;
  uint64_t categories;
};

struct Query {
  uint64_t size = sizeof(Query);
  uint64_t flags = 0;
  uint64_t start;
  uint64_t end;
  uint64_t walk_end = 0;
  Run* runs;
  uint64_t most_runs;
  uint64_t most_pages;
  uint64_t inverted;
  uint64_t all_of;
  uint64_t any_of;
  uint64_t reported = 0;
};

constexpr auto scan = _IOWR('f', 16, Query);

}  // namespace pagemap

constexpr int unopened = 0;

// Never one of the standard streams, which the host may have closed only for a moment.
int open_page_map() {
  const int opened = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
  if (opened < 0 || opened > STDERR_FILENO) {
    return opened;
  }
  const int moved = fcntl(opened, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(opened);
  return moved;
}

}  // namespace

PageScanner::PageScanner() {
  void* const page = mmap(nullptr, sizeof *descriptor_, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) {
    return;
  }
  if (madvise(page, sizeof *descriptor_, MADV_WIPEONFORK) == 0) {
    descriptor_ = new (page) std::atomic<int>{unopened};
  } else {
    munmap(page, sizeof *descriptor_);
  }
}

PageScanner::~PageScanner() {
  if (descriptor_ == nullptr) {
    return;
  }
  if (*descriptor_ > unopened) {
    close(*descriptor_);
  }
  munmap(descriptor_, sizeof *descriptor_);
}

int PageScanner::page_map() const noexcept {
  int known = descriptor_ == nullptr ? -1 : descriptor_->load();
  if (known != unopened) {
    return known;
  }
  const int opened = open_page_map();
  if (descriptor_->compare_exchange_strong(known, opened)) {
    return opened;
  }
  close(opened);
  return known;
}

bool PageScanner::for_each_written(
    std::span<std::byte> mapping, uint64_t most_bytes,
    const std::function<void(std::span<std::byte>)>& visit) const noexcept {
  constexpr size_t most_runs = 64;
  std::array<pagemap::Run, most_runs> runs{};
  const auto start = reinterpret_cast<uintptr_t>(mapping.data());
  pagemap::Query query{.start = start,
                       .end = start + mapping.size(),
                       .runs = runs.data(),
                       .most_runs = runs.size(),
                       .most_pages = most_bytes / getpagesize(),
                       .inverted = pagemap::is_file,
                       .all_of = pagemap::is_file,
                       .any_of = pagemap::is_present | pagemap::is_swapped};
  const int count = ioctl(page_map(), pagemap::scan, &query);
  if (count < 0 || query.walk_end != query.end) {
    return false;
  }
  for (const pagemap::Run& run : std::span{runs}.first(count)) {
    visit(mapping.subspan(run.start - start, run.end - run.start));
  }
  return true;
}

}  // namespace backstop::rt
