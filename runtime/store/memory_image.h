// The bytes of a memory at one moment, which any number of memories can then start from. They share
// each page until they write to it. Immutable, and never on a disk.
//
// Mapping it and faulting its pages in again takes longer than a small call. So a memory that ends
// is *reverted* to the image, by copying over what was written, and its reservation is handed on.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>

#include "runtime/store/entities.h"
#include "runtime/store/page_scanner.h"
#include "runtime/store/reservation.h"

namespace backstop::rt {

class MemoryImage : public std::enable_shared_from_this<MemoryImage> {
 public:
  // Throws ResourceError.
  explicit MemoryImage(const MemoryInstance& memory);
  ~MemoryImage();
  MemoryImage(const MemoryImage&) = delete;
  MemoryImage& operator=(const MemoryImage&) = delete;

  uint64_t size() const { return size_; }
  Reservation::Contents contents() const { return contents_; }

  // Replaces the beginning of `reservation`. Throws ResourceError.
  void map_into(Reservation& reservation) const;

  // Undoes every write to the mapping at `base`. False if the system refuses.
  [[nodiscard]] bool revert(std::byte* base) const noexcept;

 private:
  struct Close {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };

  bool map_at(void* base) const noexcept;

  uint64_t size_;
  Reservation::Contents contents_ = Reservation::name_contents();
  std::unique_ptr<std::FILE, Close> file_;
  void* view_;  // Of the file, to read; or MAP_FAILED.
  PageScanner scanner_;
};

}  // namespace backstop::rt
