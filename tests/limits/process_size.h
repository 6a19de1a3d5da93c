// Measures and limits the test's own process. Use these in a child (run_isolated).
#pragma once

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdint>
#include <fstream>
#include <vector>

namespace backstop::test {

struct ProcessSize {
  uint64_t mapped;
  uint64_t resident;
};

// In bytes.
inline ProcessSize process_size() {
  ProcessSize pages{};
  std::ifstream{"/proc/self/statm"} >> pages.mapped >> pages.resident;
  return {pages.mapped * getpagesize(), pages.resident * getpagesize()};
}

// From now on the process can map only `room` more bytes.
inline void limit_address_space(rlim_t room) {
  const rlim_t size = process_size().mapped + room;
  const rlimit limit{size, size};
  setrlimit(RLIMIT_AS, &limit);
}

// While the result is kept, a large allocation needs a new mapping.
inline std::vector<std::vector<char>> use_up_spare_heap() {
  constexpr size_t block = size_t{1} << 20;
  std::vector<std::vector<char>> blocks(mallinfo2().fordblks / block + 1);
  for (std::vector<char>& each : blocks) {
    each.reserve(block);
  }
  return blocks;
}

}  // namespace backstop::test
