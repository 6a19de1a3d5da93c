#include "jit/code/code_space.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <iterator>
#include <new>
#include <system_error>
#include <utility>

#include "runtime/module/lasting.h"

namespace backstop::jit {
namespace {

// Under `ulimit -v`, guests need the address space more.
size_t choose_capacity() {
  constexpr size_t most = size_t{1} << 30;
  constexpr size_t share_of_limit = 32;
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  return std::bit_floor(std::min<size_t>(most, limit.rlim_cur / share_of_limit));
}

// Anonymous memory, unlike a memfd, is what `perf` looks up in a perf map.
uint8_t* map_shared(size_t size) {
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory != MAP_FAILED) {
    madvise(memory, size, MADV_DONTDUMP);
  }
  return static_cast<uint8_t*>(memory);
}

// Replaces `memory` by a file's, and maps that a second time.
void* map_file_twice(void* memory, size_t size, void* place) {
  const int file = memfd_create("backstop-code", MFD_CLOEXEC);
  if (file < 0) {
    return MAP_FAILED;
  }
  const auto map_at = [&](void* address) {
    const int flags = MAP_SHARED | (address == nullptr ? 0 : MAP_FIXED);
    return mmap(address, size, PROT_READ | PROT_WRITE, flags, file, 0);
  };
  const bool is_replaced =
      ftruncate(file, static_cast<off_t>(size)) == 0 && map_at(memory) != MAP_FAILED;
  void* twin = is_replaced ? map_at(place) : MAP_FAILED;
  close(file);
  return twin;
}

// A second mapping of shared memory that is still all zeros, at `place` unless that is null.
void* map_again(void* memory, size_t size, void* place) {
  const int flags = MREMAP_MAYMOVE | (place == nullptr ? 0 : MREMAP_FIXED);
  void* twin = mremap(memory, 0, size, flags, place);
  // qemu-user does not know this use of mremap.
  return twin == MAP_FAILED && errno == EFAULT ? map_file_twice(memory, size, place) : twin;
}

}  // namespace

CodeSpace& CodeSpace::instance() {
  static CodeSpace& space = rt::lasting(new CodeSpace);
  return space;
}

CodeSpace::CodeSpace() : capacity_(choose_capacity()), writable_(map_shared(capacity_)) {
  void* twin = writable_ == MAP_FAILED ? MAP_FAILED : map_again(writable_, capacity_, nullptr);
  if (twin == MAP_FAILED || mprotect(twin, capacity_, PROT_READ | PROT_EXEC) != 0) {
    const int error = errno;
    for (void* mapping : {static_cast<void*>(writable_), twin}) {
      if (mapping != MAP_FAILED) {
        munmap(mapping, capacity_);
      }
    }
    throw std::system_error(error, std::generic_category(), "cannot map memory for machine code");
  }
  // The memory is shared, so a forked child must not be able to change its parent's code.
  madvise(writable_, capacity_, MADV_DONTFORK);
  executable_ = static_cast<const uint8_t*>(twin);
  free_.emplace(executable_, capacity_);
  pthread_atfork([] { instance().before_fork(); }, [] { instance().after_fork_in_parent(); },
                 [] { instance().after_fork_in_child(); });
}

CodeSpace::~CodeSpace() {
  // Where the code is lost, the addresses may be someone else's by now.
  if (!is_lost_) {
    munmap(writable_, capacity_);
    munmap(const_cast<uint8_t*>(executable_), capacity_);
  }
}

void CodeSpace::flush(std::span<const uint8_t> code) {
  char* const first = const_cast<char*>(reinterpret_cast<const char*>(code.data()));
  __builtin___clear_cache(first, first + code.size());
}

template <typename Visit>
void CodeSpace::for_each_used_run(Visit visit) const {
  size_t used_from = 0;
  for (const auto& [start, size] : free_) {
    const auto used_to = static_cast<size_t>(start - executable_);
    visit(std::span{writable_ + used_from, writable_ + used_to});
    used_from = used_to + size;
  }
  visit(std::span{writable_ + used_from, writable_ + capacity_});
}

void CodeSpace::before_fork() {
  mutex_.lock();
  if (is_lost_) {
    return;
  }
  size_t used = 0;
  for_each_used_run([&](std::span<uint8_t> run) { used += run.size(); });
  try {
    childs_copy_.reserve(used);
  } catch (const std::bad_alloc&) {
    return;
  }
  for_each_used_run([this](std::span<uint8_t> run) {
    childs_copy_.insert(childs_copy_.end(), run.begin(), run.end());
  });
}

void CodeSpace::after_fork_in_parent() {
  childs_copy_ = std::vector<uint8_t>{};
  mutex_.unlock();
}

// The child has not inherited the writable mapping, so it has the room for a new one.
bool CodeSpace::restore_copy() {
  if (childs_copy_.empty()) {
    return false;
  }
  writable_ = map_shared(capacity_);
  if (writable_ == MAP_FAILED) {
    return false;
  }
  void* code = const_cast<uint8_t*>(executable_);
  munmap(code, capacity_);  // Or the new mapping would count against the limit beside the old.
  if (map_again(writable_, capacity_, code) == MAP_FAILED) {
    return false;
  }
  const uint8_t* next = childs_copy_.data();
  for_each_used_run([&](std::span<uint8_t> run) {
    std::copy_n(std::exchange(next, next + run.size()), run.size(), run.begin());
  });
  return mprotect(code, capacity_, PROT_READ | PROT_EXEC) == 0 &&
         madvise(writable_, capacity_, MADV_DONTFORK) == 0;
}

void CodeSpace::after_fork_in_child() {
  if (restore_copy()) {
    for_each_used_run([this](std::span<uint8_t> run) {
      flush({executable_ + (run.data() - writable_), run.size()});
    });
  } else {
    is_lost_ = true;
    if (mmap(const_cast<uint8_t*>(executable_), capacity_, PROT_NONE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED) {
      mprotect(const_cast<uint8_t*>(executable_), capacity_, PROT_NONE);
    }
  }
  childs_copy_ = std::vector<uint8_t>{};
  mutex_.unlock();
}

std::span<const uint8_t> CodeSpace::allocate(size_t size) {
  const auto page_size = static_cast<size_t>(getpagesize());
  size = (size + page_size - 1) / page_size * page_size;
  if (size != huge_page_size) {
    return take(size, page_size);
  }
  // Shared memory gets huge pages only by this request (Linux 6.1), and only once it has a page.
  constexpr int collapse = 25;  // MADV_COLLAPSE, which Debian 12's C library does not name.
  const std::span<const uint8_t> pages = take(size, huge_page_size);
  *writable(pages.data()) = 0;
  madvise(const_cast<uint8_t*>(pages.data()), size, collapse);
  return pages;
}

std::span<const uint8_t> CodeSpace::take(size_t size, size_t alignment) {
  const auto padding_of = [&](const uint8_t* start) {
    return static_cast<size_t>(executable_ - start) % alignment;
  };
  const std::scoped_lock lock{mutex_};
  const auto found = std::ranges::find_if(
      free_, [&](const auto& run) { return run.second >= padding_of(run.first) + size; });
  if (found == free_.end()) {
    throw std::bad_alloc{};
  }
  const size_t padding = padding_of(found->first);
  const std::span<const uint8_t> pages{found->first + padding, size};
  if (found->second > padding + size) {
    free_.emplace(pages.data() + size, found->second - padding - size);
  }
  found->second = padding;
  if (padding == 0) {
    free_.erase(found);
  }
  return pages;
}

void CodeSpace::release(std::span<const uint8_t> pages) {
  if (is_lost_) {
    return;
  }
  madvise(writable(pages.data()), pages.size(), MADV_REMOVE);
  const std::scoped_lock lock{mutex_};
  auto run = free_.emplace(pages.data(), pages.size()).first;
  if (run != free_.begin() && std::prev(run)->first + std::prev(run)->second == run->first) {
    std::prev(run)->second += run->second;
    run = std::prev(free_.erase(run));
  }
  const auto next = std::next(run);
  if (next != free_.end() && run->first + run->second == next->first) {
    run->second += next->second;
    free_.erase(next);
  }
}

}  // namespace backstop::jit
