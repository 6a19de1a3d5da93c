// Memories and tables together with their storage, which is charged to the store's budget.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/store/entities.h"
#include "runtime/store/memory_storage.h"

namespace backstop::rt {

class Store;

class OwnedMemory : public MemoryInstance {
 public:
  // A 64-bit memory never moves either, so it can grow only this far.
  static constexpr uint64_t max_64_bit_size = uint64_t{64} << 30;

  // Throws ResourceError.
  OwnedMemory(Store& store, const MemoryType& memory_type);

  std::optional<uint64_t> grow(Store& store, uint64_t pages) noexcept;
  bool reserves(const void* address) const { return storage_->reserves(address); }

 private:
  std::shared_ptr<MemoryStorage> storage_;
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
