// The state of an instance at one moment, from which new instances of its module can start, in any
// store. Immutable.
//
// It has every memory, table and global that the instance can name, imported or not, which segments
// are dropped, and copies of the structs and arrays that those reach. A function is remembered by
// its index, so in a new instance it is that instance's own, or its import.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <vector>

#include "runtime/store/instance.h"
#include "runtime/store/memory_image.h"

namespace backstop::rt {

// what() says which part of the instance belongs to its store and cannot be copied.
class SnapshotError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Snapshot {
 public:
  // Throws SnapshotError or ResourceError.
  explicit Snapshot(const Instance& instance);

  const MemoryImage& image_of(MemoryIndex memory) const { return *memories_[memory]; }

  // For a new instance of the same module whose entities all exist, and whose own memories were
  // made from those images. Throws ResourceError.
  void restore(Instance& instance) const;

 private:
  class Taker;
  class Restorer;

  struct SavedReference {
    // Null and an i31 are plain. The others are positions among the functions and in `objects_`.
    enum class Kind : uint8_t { plain, function, object };

    Kind kind = Kind::plain;
    uint64_t bits = 0;
  };
  using SavedReferences = std::vector<SavedReference>;

  struct SavedGlobal {
    GlobalIndex index;
    std::array<Slot, max_slots_per_value> slots;
    SavedReference reference;
  };

  struct SavedObject {
    TypeHandle type;
    uint32_t length;  // Of an array.
    std::vector<std::byte> bytes;
    SavedReferences references;  // In the order in which they lie in it.
  };

  IndexVector<MemoryIndex, std::shared_ptr<const MemoryImage>> memories_;
  IndexVector<TableIndex, SavedReferences> tables_;
  std::vector<SavedGlobal> globals_;
  IndexVector<ElementIndex, SavedReferences> elements_;
  IndexVector<DataIndex, Bytes> data_;
  std::vector<SavedObject> objects_;
};

}  // namespace backstop::rt
