// Finds the pages of a private mapping of a file that have been written to, and so are no longer
// the file's. It needs Linux 6.7 and /proc. Thread-safe.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

namespace backstop::rt {

class PageScanner {
 public:
  PageScanner();
  ~PageScanner();
  PageScanner(const PageScanner&) = delete;
  PageScanner& operator=(const PageScanner&) = delete;

  // Visits every run of written pages in `mapping`. If they are more than `most_bytes`, or if the
  // system cannot tell, it visits none and returns false.
  bool for_each_written(std::span<std::byte> mapping, uint64_t most_bytes,
                        const std::function<void(std::span<std::byte>)>& visit) const noexcept;

 private:
  // Negative if the system refuses it.
  int page_map() const noexcept;

  // An inherited descriptor would describe the parent's pages. So it lies in a page of its own,
  // which is zero again in a child of `fork`. Null if there is no such page.
  std::atomic<int>* descriptor_ = nullptr;
};

}  // namespace backstop::rt
