// The segments that wait for a register, longest first. Lengths within about a third of each other
// count as equal, which allocates as well as the exact order does, and needs no comparisons.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "jit/regalloc/segment.h"

namespace backstop::jit::regalloc {

class SegmentQueue {
 public:
  bool empty() const { return occupied_ == 0; }

  void push(SegmentId id, uint32_t length) {
    const uint32_t rank = rank_of(length);
    const bool is_first = (occupied_ >> rank & 1) == 0;
    newest_[rank] = entries_.append({id, is_first ? none : newest_[rank]});
    occupied_ |= uint64_t{1} << rank;
  }

  SegmentId pop() {
    const auto rank = static_cast<uint32_t>(std::bit_width(occupied_)) - 1;
    const Entry& entry = entries_[newest_[rank]];
    newest_[rank] = entry.older;
    occupied_ ^= static_cast<uint64_t>(entry.older == none) << rank;
    return entry.segment;
  }

 private:
  static constexpr uint32_t none = UINT32_MAX;
  static constexpr size_t rank_count = 64;

  struct Entry {
    SegmentId segment;
    uint32_t older;  // Of the same rank.
  };

  // Two for each power of two.
  static uint32_t rank_of(uint32_t length) {
    const auto dropped_bits = static_cast<uint32_t>(std::bit_width(length >> 2));
    return 2 * dropped_bits + (length >> dropped_bits);
  }

  IndexList<uint32_t, Entry> entries_;
  std::array<uint32_t, rank_count> newest_{};
  uint64_t occupied_ = 0;  // A bit for each rank.
};

}  // namespace backstop::jit::regalloc
