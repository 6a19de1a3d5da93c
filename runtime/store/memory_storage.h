// The bytes of one linear memory.
//
// They never move, so all the room to grow is reserved at the start. A 32-bit memory is *guarded*
// if it also has every address that an access can name, so that one past its end faults and
// compiled code needs no checks. Where address space is short (reservation.h) a memory first goes
// without its guard, and then with less room to grow.
#pragma once

#include <cstdint>
#include <memory>

#include "runtime/module/types.h"
#include "runtime/store/memory_image.h"
#include "runtime/store/reservation.h"

namespace backstop::rt {

class MemoryStorage {
 public:
  // Any 32-bit address, plus any offset, plus the widest access.
  static constexpr uint64_t guarded_size = (uint64_t{8} << 30) + page_size;

  // It is empty. It has a guard if it gets `guarded_size` as its ideal. Throws ResourceError.
  // With an image, it must first grow to the size of that, and then has its bytes.
  MemoryStorage(const Reservation::Request& room, const MemoryImage* image);
  ~MemoryStorage();
  MemoryStorage(const MemoryStorage&) = delete;
  MemoryStorage& operator=(const MemoryStorage&) = delete;

  uint8_t* base() const { return reinterpret_cast<uint8_t*>(reservation_.base()); }
  uint64_t size() const { return size_; }
  bool is_guarded() const { return is_guarded_; }
  bool reserves(const void* address) const { return reservation_.contains(address); }

  // False if there is no room, or if the system refuses.
  [[nodiscard]] bool grow(uint64_t bytes) noexcept;
  // Replaces its beginning. Throws ResourceError.
  void load(const MemoryImage& image);

 private:
  Reservation reservation_;
  bool is_guarded_;
  uint64_t size_ = 0;
  std::weak_ptr<const MemoryImage> origin_;  // The one that is mapped at its beginning.
};

}  // namespace backstop::rt
