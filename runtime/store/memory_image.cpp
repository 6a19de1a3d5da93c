#include "runtime/store/memory_image.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <system_error>

#include "runtime/store/budget.h"

namespace backstop::rt {
namespace {

[[noreturn]] void refuse_image() {
  throw ResourceError{"the system refused the memory for a snapshot: " +
                      std::generic_category().message(errno)};
}

bool is_all_zero(const uint8_t* bytes, size_t size) {
  return bytes[0] == 0 && std::memcmp(bytes, bytes + 1, size - 1) == 0;
}

}  // namespace

MemoryImage::MemoryImage(const MemoryInstance& memory)
    : size_(memory.size), file_(fdopen(memfd_create("backstop-snapshot", MFD_CLOEXEC), "r+b")) {
  if (!file_ || ftruncate(fileno(file_.get()), static_cast<off_t>(size_)) != 0) {
    refuse_image();
  }
  // Zeros stay holes in the file, which take no memory.
  constexpr ssize_t piece = 4096;
  for (uint64_t offset = 0; offset < size_; offset += piece) {
    const uint8_t* const bytes = memory.base + offset;
    if (!is_all_zero(bytes, piece) &&
        pwrite(fileno(file_.get()), bytes, piece, static_cast<off_t>(offset)) != piece) {
      refuse_image();
    }
  }
}

void MemoryImage::map_into(const MemoryInstance& memory) const {
  if (size_ != 0 && mmap(memory.base, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED,
                         fileno(file_.get()), 0) == MAP_FAILED) {
    refuse_image();
  }
}

}  // namespace backstop::rt
