// The heap's address range, cut into blocks. A block is free, holds cells of one size class, or is
// part of one large object.
//
// Everything that is known about a block lies in a table beside the range, so sweeping touches no
// object, and any address finds its cell in constant time. A cell counts as allocated from when
// its run is claimed; the unused rest of each run must be handed back before marking, so that only
// initialised objects are traced. Blocks in use are charged to the store's budget.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "runtime/store/budget.h"
#include "runtime/store/card_table.h"
#include "runtime/store/cell_bitmap.h"
#include "runtime/store/heap.h"
#include "runtime/store/reservation.h"
#include "runtime/store/size_classes.h"

namespace backstop::rt {

class BlockSpace {
 public:
  static constexpr uint32_t block_size = CellBitmap::capacity * size_classes::smallest;
  static constexpr uint64_t max_size = uint64_t{16} << 30;

  // Throws ResourceError.
  BlockSpace(Context& context, Budget& budget);
  ~BlockSpace();
  BlockSpace(const BlockSpace&) = delete;
  BlockSpace& operator=(const BlockSpace&) = delete;

  // An empty run, or null, if the space or the budget is used up. A large object is all zero.
  Heap::Run claim_run(size_classes::SizeClass size_class);
  std::byte* claim_large(uint64_t size);
  void unclaim(Heap::Run rest);

  // Marks the allocated object that `address` points into, and gives it if it was not marked yet.
  const Object* mark(uintptr_t address) {
    const uintptr_t offset = address - reinterpret_cast<uintptr_t>(range_.base());
    if (offset >= extent_) {
      return nullptr;
    }
    const Cell cell = cell_at(offset);
    Block& block = blocks_[cell.block];
    if (!block.allocated.test(cell.position) || block.marked.test(cell.position)) {
      return nullptr;
    }
    block.marked.set(cell.position);
    return reinterpret_cast<const Object*>(address_of(cell));
  }
  // The same, but quicker, for a word that is known to be a reference.
  const Object* mark_reference(Reference reference) {
    const uintptr_t offset = raw(reference) - reinterpret_cast<uintptr_t>(range_.base());
    if (offset >= extent_ || is_i31(reference)) {
      return nullptr;
    }
    CellBitmap& marked = blocks_[offset / block_size].marked;
    const uint32_t position = cell_at(offset).position;
    if (marked.test(position)) {
      return nullptr;
    }
    marked.set(position);
    return pointer_from<const Object>(reference);
  }
  bool is_marked(const void* object) const;
  // Makes every object young.
  void clear_marks();

  // Calls `visit` with each marked object on a card that was written to, and that card's address.
  // The cards are clear afterwards.
  template <typename Visit>
  void take_written_objects(const Visit& visit) {
    cards_.take_written([&](uint64_t offset) {
      const Cell first = cell_at(offset);
      const uint32_t end = cell_at(offset + CardTable::card_size - 1).position + 1;
      const CellBitmap& marked = blocks_[first.block].marked;
      for (uint32_t cell = marked.find(true, first.position, end); cell < end;
           cell = marked.find(true, cell + 1, end)) {
        visit(*reinterpret_cast<const Object*>(address_of({first.block, cell})),
              range_.base() + offset);
      }
    });
  }

  // Overwrites what sweep is about to free, so that a reference which was missed shows.
  void poison_unmarked();
  // Frees what is not marked. Gives the bytes that survive.
  uint64_t sweep();
  // Gives the pages of free blocks back to the system, but for the `spare` bytes next to be used.
  void trim(uint64_t spare);

  // What a sweep has to read.
  uint64_t table_bytes() const { return blocks_.size() * sizeof(Block); }

 private:
  static constexpr unsigned reciprocal_bits = 32;

  // A large object is cell 0 of its first block, the `head` of the others. Any other block is its
  // own head.
  struct Block {
    uint32_t head = 0;
    uint32_t length = 0;      // In blocks, for a head; 0 for a free block.
    uint32_t cell_size = 0;   // 0 in a large object.
    uint32_t reciprocal = 0;  // Of cell_size, to divide by multiplying.
    uint32_t survivors = 0;   // The cells that the last sweep left.
    bool is_dirty = false;    // It may hold something other than zeros.
    bool has_young = false;   // It may have cells that are allocated and not marked.
    CellBitmap allocated;
    CellBitmap marked;

    uint32_t cell_count() const { return cell_size == 0 ? 1 : block_size / cell_size; }
    uint64_t object_size() const {
      return cell_size == 0 ? uint64_t{length} * block_size : cell_size;
    }
  };

  struct Cell {
    uint32_t block;
    uint32_t position;
  };

  // Ordered for a best fit.
  struct FreeBlocks {
    uint32_t length;
    uint32_t first;

    auto operator<=>(const FreeBlocks&) const = default;
  };

  Cell cell_at(uint64_t offset) const {
    const Block& block = blocks_[offset / block_size];
    const uint64_t position = (offset % block_size * block.reciprocal) >> reciprocal_bits;
    return {block.head, static_cast<uint32_t>(position)};
  }
  std::byte* address_of(Cell cell) const {
    return range_.base() + uint64_t{cell.block} * block_size +
           uint64_t{cell.position} * blocks_[cell.block].cell_size;
  }
  uint64_t offset_of(const void* address) const {
    return static_cast<uint64_t>(static_cast<const std::byte*>(address) - range_.base());
  }

  Heap::Run claim_run_in(uint32_t index);
  std::optional<uint32_t> take_blocks(uint64_t length);
  std::optional<uint32_t> take_free_blocks(uint32_t length);
  std::optional<uint32_t> extend(uint32_t length);
  bool commit(uint64_t extent);
  void free_blocks(uint32_t head);
  void list_vacancies();
  void discard_dirty(uint32_t begin, uint32_t end);

  Budget& budget_;
  Reservation range_;
  CardTable cards_;
  uint64_t extent_ = 0;  // The bytes that `blocks_` describes.
  std::vector<Block> blocks_;
  std::set<FreeBlocks> free_;
  // For each size class, the blocks that may have free cells, the lowest last.
  std::array<std::vector<uint32_t>, size_classes::count> vacant_;
};

}  // namespace backstop::rt
