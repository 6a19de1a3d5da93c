// Memories and tables together with their storage, which counts against the store's limit.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/store/budget.h"
#include "runtime/store/entities.h"
#include "runtime/store/memory_storage.h"
#include "runtime/store/wait_queue.h"

namespace backstop::rt {

class Store;

// Thread-safe. A shared one belongs to all the stores that have it, and to the limit of the first.
class OwnedMemory : public MemoryInstance, public std::enable_shared_from_this<OwnedMemory> {
 public:
  // A 64-bit memory never moves either, so it can grow only this far.
  static constexpr uint64_t max_64_bit_size = uint64_t{64} << 30;

  // Throws ResourceError.
  OwnedMemory(const MemoryType& memory_type, std::shared_ptr<MemoryLimit> limit, bool wants_guard,
              const MemoryImage* image = nullptr);

  static uint64_t first_pages(const MemoryType& type, const MemoryImage* image) {
    return image == nullptr ? type.pages.minimum : image->size() / page_size;
  }

  static OwnedMemory& of(MemoryInstance& memory) { return static_cast<OwnedMemory&>(memory); }

  // Whether its type lets it.
  bool may_grow(uint64_t pages) const;
  std::optional<uint64_t> grow(uint64_t pages) noexcept;
  // It must be at least as large as `image`. Throws ResourceError.
  void load(const MemoryImage& image) { storage_->load(image); }
  bool reserves(const void* address) const { return storage_->reserves(address); }

  // Only a shared memory has them.
  WaitQueue& waiters() const { return *waiters_; }

 private:
  std::mutex growth_mutex_;
  Budget budget_;
  std::optional<MemoryStorage> storage_;
  std::unique_ptr<WaitQueue> waiters_;
};

class OwnedTable : public TableInstance {
 public:
  // Throws ResourceError.
  OwnedTable(Store& store, const TableType& table_type, Reference initial);

  std::optional<uint64_t> grow(Store& store, uint64_t count, Reference value) noexcept;

 private:
  std::vector<Reference> storage_;
};

}  // namespace backstop::rt
