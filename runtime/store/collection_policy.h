// When the heap is collected, and whether all of it or only its young objects.
//
// Each collection waits until allocation has paid for it, so the collector's time is in proportion
// to what a guest allocates, and the heap's size to what it keeps.
#pragma once

#include <algorithm>
#include <cstdint>

namespace backstop::rt {

class CollectionPolicy {
 public:
  // What a collection has found, in bytes.
  struct Findings {
    bool was_full;
    uint64_t surviving;  // With all the old objects, unless it was full.
    uint64_t roots;
    uint64_t table;  // Of blocks.
  };

  void note_claimed(uint64_t bytes) { claimed_ += bytes; }
  // For what an object owns outside the heap.
  void note_external(uint64_t bytes) {
    claimed_ += bytes;
    external_ += bytes;
  }

  bool is_due() const { return claimed_ >= young_allowance_ || is_full_due(); }
  bool is_full_due() const { return promoted_ + claimed_ >= full_allowance_; }

  // What may be claimed before the next full collection.
  uint64_t full_allowance() const { return full_allowance_; }

  void note_collection(const Findings& findings) {
    if (findings.was_full) {
      const uint64_t work = findings.surviving + findings.roots + findings.table;
      // While it takes little memory, allocation pays several times over.
      full_allowance_ = std::max({least_allowance, std::min(tiny_heap_factor * work, tiny_heap),
                                  std::min(2 * work, small_heap), work});
      promoted_ = 0;
    } else {
      // A collection that failed has made all objects young again.
      const uint64_t survivors = findings.surviving - std::min(surviving_, findings.surviving);
      promoted_ += survivors + external_;
      adapt_to_survival(survivors);
    }
    const uint64_t fixed_work = findings.roots + findings.table;
    young_allowance_ =
        std::max({least_young_allowance, fixed_work_factor * fixed_work, time_to_die_});
    surviving_ = findings.surviving;
    claimed_ = 0;
    external_ = 0;
    if (findings.was_full) {
      // A program may have changed its ways, which only a collection of the young would show.
      time_to_die_ = time_to_die_ / 2;
    }
  }

 private:
  static constexpr uint64_t mebibyte = uint64_t{1} << 20U;
  // While little survives, allocation cycles through this much memory, which stays in cache.
  static constexpr uint64_t least_allowance = mebibyte / 2;
  static constexpr uint64_t least_young_allowance = 4 * mebibyte;
  static constexpr uint64_t tiny_heap = 16 * mebibyte;
  static constexpr uint64_t tiny_heap_factor = 8;
  static constexpr uint64_t small_heap = 64 * mebibyte;
  static constexpr uint64_t fixed_work_factor = 4;

  // Marking an object that will soon die is wasted, so young objects get longer while many survive.
  void adapt_to_survival(uint64_t survivors) {
    constexpr uint64_t high_share = 8;
    constexpr uint64_t low_share = 32;
    constexpr uint64_t growth = 4;
    if (survivors > claimed_ / high_share) {
      time_to_die_ = growth * young_allowance_;
    } else if (survivors < claimed_ / low_share) {
      time_to_die_ /= 2;
    }
  }

  // Since the last collection.
  uint64_t claimed_ = 0;
  uint64_t external_ = 0;
  // Since the last full one.
  uint64_t promoted_ = 0;

  uint64_t surviving_ = 0;
  uint64_t time_to_die_ = 0;
  uint64_t young_allowance_ = least_young_allowance;
  uint64_t full_allowance_ = least_allowance;
};

}  // namespace backstop::rt
