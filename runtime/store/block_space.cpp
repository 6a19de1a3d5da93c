#include "runtime/store/block_space.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/store/sanitizer_interface.h"

namespace backstop::rt {
namespace {

// Committing further ahead than is needed saves system calls, and takes no memory.
constexpr uint64_t commit_step = uint64_t{1} << 20;

// A heap that has grown to this size goes on in huge pages, which take far fewer faults.
constexpr uint64_t huge_heap = uint64_t{4} << 20;
constexpr uint64_t huge_page_size = uint64_t{2} << 20;

// As an address it is not canonical, and its low bit does not make it an i31.
constexpr int poison_byte = 0xDA;

// Twice the budget leaves room for large objects between the blocks that are in use.
uint64_t range_size(const Budget& budget) {
  const uint64_t usable = std::clamp(budget.limit(), commit_step, BlockSpace::max_size / 2);
  return Reservation::round_up(2 * usable);
}

}  // namespace

BlockSpace::BlockSpace(Context& context, Budget& budget)
    : budget_(budget),
      range_({.least = commit_step, .wanted = range_size(budget)}),
      cards_(context, range_.base()) {
  // Host values here may hold the only pointers to memory from malloc.
  if (__lsan_register_root_region != nullptr) {
    __lsan_register_root_region(range_.base(), range_.size());
  }
}

BlockSpace::~BlockSpace() {
  if (__lsan_unregister_root_region != nullptr) {
    __lsan_unregister_root_region(range_.base(), range_.size());
  }
}

Heap::Run BlockSpace::claim_run(size_classes::SizeClass size_class) {
  std::vector<uint32_t>& vacant = vacant_[size_class.index];
  for (; !vacant.empty(); vacant.pop_back()) {
    const Heap::Run run = claim_run_in(vacant.back());
    if (run.next != run.end) {
      return run;
    }
  }
  const std::optional<uint32_t> index = take_blocks(1);
  if (!index) {
    return {};
  }
  Block& block = blocks_[*index];
  block.cell_size = size_class.cell_size;
  block.reciprocal = static_cast<uint32_t>((uint64_t{1} << reciprocal_bits) / block.cell_size + 1);
  block.is_dirty = true;
  return claim_run_in(*index);
}

Heap::Run BlockSpace::claim_run_in(uint32_t index) {
  Block& block = blocks_[index];
  const uint32_t begin = block.allocated.find(false, 0, block.cell_count());
  const uint32_t end = block.allocated.find(true, begin, block.cell_count());
  block.allocated.flip(begin, end);
  block.has_young = true;
  return {address_of({index, begin}), address_of({index, end})};
}

std::byte* BlockSpace::claim_large(uint64_t size) {
  const std::optional<uint32_t> head = take_blocks((size + block_size - 1) / block_size);
  if (!head) {
    return nullptr;
  }
  for (uint32_t index = *head; index < *head + blocks_[*head].length; ++index) {
    blocks_[index].head = *head;
    if (std::exchange(blocks_[index].is_dirty, true)) {
      std::memset(address_of({index, 0}), 0, block_size);
    }
  }
  blocks_[*head].allocated.set(0);
  blocks_[*head].has_young = true;
  return address_of({*head, 0});
}

void BlockSpace::unclaim(Heap::Run rest) {
  if (rest.next != rest.end) {
    const Cell first = cell_at(offset_of(rest.next));
    const Cell last = cell_at(offset_of(rest.end - 1));
    blocks_[first.block].allocated.flip(first.position, last.position + 1);
  }
}

std::optional<uint32_t> BlockSpace::take_blocks(uint64_t length) {
  const uint64_t bytes = length * block_size;
  if (bytes > range_.size() || !budget_.try_charge(bytes)) {
    return std::nullopt;
  }
  const auto count = static_cast<uint32_t>(length);
  std::optional<uint32_t> head = take_free_blocks(count);
  if (!head) {
    head = extend(count);
  }
  if (head) {
    blocks_[*head].length = count;
  } else {
    budget_.refund(bytes);
  }
  return head;
}

std::optional<uint32_t> BlockSpace::take_free_blocks(uint32_t length) {
  const auto fit = free_.lower_bound({length, 0});
  if (fit == free_.end()) {
    return std::nullopt;
  }
  const FreeBlocks found = *fit;
  auto node = free_.extract(fit);
  if (found.length > length) {
    node.value() = {found.length - length, found.first + length};
    free_.insert(std::move(node));
  }
  return found.first;
}

std::optional<uint32_t> BlockSpace::extend(uint32_t length) {
  const uint64_t extent = extent_ + uint64_t{length} * block_size;
  if (extent > range_.size() || !commit(extent)) {
    return std::nullopt;
  }
  cards_.cover(extent);
  const auto first = static_cast<uint32_t>(blocks_.size());
  blocks_.resize(first + length);
  for (uint32_t index = first; index < first + length; ++index) {
    blocks_[index].head = index;
  }
  extent_ = extent;
  return first;
}

bool BlockSpace::commit(uint64_t extent) {
  // A page is huge only if all of it is committed when it is first touched.
  const uint64_t wanted =
      std::min(extent + (extent > huge_heap ? huge_page_size : 0), range_.size());
  const uint64_t before = range_.committed();
  if (wanted > before && range_.commit(std::min(wanted + commit_step, range_.size()))) {
    range_.advise_huge_pages(std::max(before, huge_heap), range_.committed(), true);
  }
  return extent <= range_.committed();
}

bool BlockSpace::is_marked(const void* object) const {
  const Cell cell = cell_at(offset_of(object));
  return blocks_[cell.block].marked.test(cell.position);
}

void BlockSpace::clear_marks() {
  for (Block& block : blocks_) {
    block.marked = {};
    block.has_young = block.length != 0;
  }
  cards_.clear();
}

void BlockSpace::poison_unmarked() {
  for (uint32_t index = 0; index < blocks_.size(); ++index) {
    const Block& block = blocks_[index];
    const uint32_t end = block.cell_count();
    for (uint32_t cell = block.allocated.find(true, 0, end); cell < end;
         cell = block.allocated.find(true, cell + 1, end)) {
      if (!block.marked.test(cell)) {
        std::memset(address_of({index, cell}), poison_byte, block.object_size());
      }
    }
  }
}

uint64_t BlockSpace::sweep() {
  uint64_t live_bytes = 0;
  for (uint32_t index = 0; index < blocks_.size(); ++index) {
    Block& block = blocks_[index];
    if (std::exchange(block.has_young, false)) {
      block.allocated = block.marked;
      block.survivors = block.marked.count();
      if (block.survivors == 0) {
        free_blocks(index);
      }
    }
    live_bytes += block.survivors * block.object_size();
  }
  list_vacancies();
  return live_bytes;
}

void BlockSpace::free_blocks(uint32_t head) {
  const uint32_t length = blocks_[head].length;
  budget_.refund(uint64_t{length} * block_size);
  for (uint32_t index = head; index < head + length; ++index) {
    Block& block = blocks_[index];
    block.head = index;
    block.length = 0;
    block.cell_size = 0;
    block.reciprocal = 0;
  }
}

void BlockSpace::list_vacancies() {
  free_.clear();
  for (std::vector<uint32_t>& vacant : vacant_) {
    vacant.clear();
  }
  uint32_t free_length = 0;
  for (auto index = static_cast<uint32_t>(blocks_.size()); index-- > 0;) {
    const Block& block = blocks_[index];
    if (block.head == index && block.length == 0) {
      ++free_length;
      continue;
    }
    if (free_length != 0) {
      free_.insert({std::exchange(free_length, 0), index + 1});
    }
    if (block.cell_size != 0 && (block.survivors + 1) * block.cell_size <= block_size) {
      vacant_[size_classes::of(block.cell_size).index].push_back(index);
    }
  }
  if (free_length != 0) {
    free_.insert({free_length, 0});
  }
}

void BlockSpace::trim(uint64_t spare) {
  uint64_t spare_blocks = spare / block_size;
  for (auto entry = free_.begin(); entry != free_.end();) {
    const FreeBlocks blocks = *entry++;
    const auto kept = static_cast<uint32_t>(std::min<uint64_t>(spare_blocks, blocks.length));
    const uint32_t end = blocks.first + blocks.length;
    spare_blocks -= kept;
    discard_dirty(blocks.first + kept, end);

    // The table shrinks with the heap.
    if (end == blocks_.size() && kept < blocks.length) {
      free_.erase(blocks);
      blocks_.resize(blocks.first + kept);
      extent_ = blocks_.size() * block_size;
      cards_.cover(extent_);
      if (kept != 0) {
        free_.insert({kept, blocks.first});
      }
    }
  }
  if (blocks_.size() < blocks_.capacity() / 4) {
    blocks_.shrink_to_fit();
    cards_.shrink_to_fit();
  }
}

void BlockSpace::discard_dirty(uint32_t begin, uint32_t end) {
  while (begin < end) {
    uint32_t dirty_end = begin;
    while (dirty_end < end && std::exchange(blocks_[dirty_end].is_dirty, false)) {
      ++dirty_end;
    }
    if (dirty_end != begin) {
      range_.discard(uint64_t{begin} * block_size, uint64_t{dirty_end - begin} * block_size);
    }
    begin = dirty_end + 1;
  }
}

}  // namespace backstop::rt
