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
  view_ = mmap(nullptr, size_, PROT_READ, MAP_SHARED, fileno(file_.get()), 0);
}

MemoryImage::~MemoryImage() {
  Reservation::forget(contents_);
  if (view_ != MAP_FAILED) {
    munmap(view_, size_);
  }
}

bool MemoryImage::map_at(void* base) const noexcept {
  return size_ == 0 || mmap(base, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED,
                            fileno(file_.get()), 0) != MAP_FAILED;
}

void MemoryImage::map_into(Reservation& reservation) const {
  if (!reservation.commit(size_) || !map_at(reservation.base())) {
    refuse_image();
  }
}

bool MemoryImage::revert(std::byte* base) const noexcept {
  // The copies stay private, and are made again after each later use. This bounds their cost.
  constexpr uint64_t most_copied = uint64_t{1} << 20;
  const auto copy_back = [this, base](std::span<std::byte> pages) {
    std::memcpy(pages.data(), static_cast<std::byte*>(view_) + (pages.data() - base), pages.size());
  };
  return (view_ != MAP_FAILED &&
          scanner_.for_each_written({base, size_}, most_copied, copy_back)) ||
         map_at(base);
}

}  // namespace backstop::rt
