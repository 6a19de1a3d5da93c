// Remembers which guest addresses have been added to the base of memory 0 already.
//
// An access takes a base and either an index or an offset. One that has both needs the sum first,
// and its neighbours mostly need the same sum, for other fields of the same record:
//
//   add x11, x28, x0      x0 holds the guest's address
//   ldr w1, [x11, 4]
//   ldr w2, [x11, 8]
//
// So the latest sums stay in registers of their own, which the allocator never has to keep alive.
#pragma once

#include <algorithm>
#include <array>

#include "jit/arm64/registers.h"

namespace backstop::jit::arm64 {

class PointerCache {
 public:
  struct Lookup {
    Register pointer;
    bool is_ready;  // If not, the caller puts the sum there.
  };

  Lookup look_up(Register index) {
    const auto found = std::ranges::find(entries_, index, &Entry::index);
    const bool is_ready = found != entries_.end();
    const auto used = is_ready ? found : entries_.end() - 1;
    std::rotate(entries_.begin(), used, used + 1);
    entries_.front().index = index;
    return {entries_.front().pointer, is_ready};
  }

  // For each place that is written.
  void forget(regalloc::Location changed) {
    if (!changed.is_register()) {
      return;
    }
    const auto found = std::ranges::find(entries_, changed.reg(), &Entry::index);
    if (found != entries_.end()) {
      found->index = regalloc::no_register;
      std::rotate(found, found + 1, entries_.end());
    }
  }

 private:
  struct Entry {
    Register pointer;
    Register index = regalloc::no_register;
  };

  // The latest used is first.
  std::array<Entry, reg::pointers.size()> entries_{
      {{reg::pointers[0]}, {reg::pointers[1]}, {reg::pointers[2]}}};
};

}  // namespace backstop::jit::arm64
