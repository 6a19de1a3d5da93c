#include "jit/code/code_space.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <iterator>
#include <new>
#include <system_error>

namespace backstop::jit {
namespace {

// Anonymous memory, unlike a memfd, is what `perf` looks up in a perf map.
uint8_t* map_shared() {
  void* memory = mmap(nullptr, CodeSpace::capacity, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory != MAP_FAILED) {
    madvise(memory, CodeSpace::capacity, MADV_DONTDUMP);
  }
  return static_cast<uint8_t*>(memory);
}

}  // namespace

CodeSpace& CodeSpace::instance() {
  // Never destroyed: other threads may run compiled code while the process exits.
  static auto* const space = new CodeSpace;
  return *space;
}

CodeSpace::CodeSpace() : writable_(map_shared()) {
  void* twin =
      writable_ == MAP_FAILED ? MAP_FAILED : mremap(writable_, 0, capacity, MREMAP_MAYMOVE);
  if (twin == MAP_FAILED || mprotect(twin, capacity, PROT_READ | PROT_EXEC) != 0) {
    const int error = errno;
    for (void* mapping : {static_cast<void*>(writable_), twin}) {
      if (mapping != MAP_FAILED) {
        munmap(mapping, capacity);
      }
    }
    throw std::system_error(error, std::generic_category(), "cannot map memory for machine code");
  }
  // The memory is shared, so a forked child must not be able to change its parent's code.
  madvise(writable_, capacity, MADV_DONTFORK);
  executable_ = static_cast<const uint8_t*>(twin);
  free_.emplace(executable_, capacity);
  pthread_atfork([] { instance().before_fork(); }, [] { instance().after_fork_in_parent(); },
                 [] { instance().after_fork_in_child(); });
}

// The parent makes the copy, since it may free code as soon as the fork is over.
void CodeSpace::before_fork() {
  mutex_.lock();
  childs_copy_ = map_shared();
  if (childs_copy_ == MAP_FAILED) {
    return;
  }
  size_t used_from = 0;
  for (const auto& [start, size] : free_) {
    const auto used_to = static_cast<size_t>(start - executable_);
    std::copy(writable_ + used_from, writable_ + used_to, childs_copy_ + used_from);
    used_from = used_to + size;
  }
  std::copy(writable_ + used_from, writable_ + capacity, childs_copy_ + used_from);
}

void CodeSpace::after_fork_in_parent() {
  if (childs_copy_ != MAP_FAILED) {
    munmap(childs_copy_, capacity);
  }
  mutex_.unlock();
}

void CodeSpace::after_fork_in_child() {
  void* code = const_cast<uint8_t*>(executable_);
  if (childs_copy_ != MAP_FAILED &&
      mremap(childs_copy_, 0, capacity, MREMAP_MAYMOVE | MREMAP_FIXED, code) != MAP_FAILED) {
    mprotect(code, capacity, PROT_READ | PROT_EXEC);
    writable_ = childs_copy_;
    madvise(writable_, capacity, MADV_DONTFORK);
  } else {
    // With nowhere to write, compiling must fail as for any lack of memory.
    free_.clear();
  }
  mutex_.unlock();
}

std::span<const uint8_t> CodeSpace::allocate(size_t size) {
  const auto page_size = static_cast<size_t>(getpagesize());
  size = (size + page_size - 1) / page_size * page_size;
  const std::scoped_lock lock{mutex_};
  const auto found =
      std::ranges::find_if(free_, [&](const auto& run) { return run.second >= size; });
  if (found == free_.end()) {
    throw std::bad_alloc{};
  }
  auto run = free_.extract(found);
  const std::span<const uint8_t> pages{run.key(), size};
  if (run.mapped() > size) {
    run.key() += size;
    run.mapped() -= size;
    free_.insert(std::move(run));
  }
  return pages;
}

void CodeSpace::release(std::span<const uint8_t> pages) {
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
