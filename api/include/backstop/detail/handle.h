// How public objects name what a store owns. Nothing in backstop::detail is for embedders.
//
// A handle is trivially copyable and keeps nothing alive. It points at its store's anchor, which
// is recycled but not freed, and remembers the anchor's generation. Destroying the store advances
// the generation, so a handle can always tell, with one load, that its store is gone.
#pragma once

#include <backstop/detail/language.h>

#include <atomic>
#include <cstdint>

namespace backstop::detail {

/// Lets the library reach the private parts of public classes.
struct Access;
class StoreState;

/// Values cross the boundary in slots: a 32-bit value in the low half with the upper half zero, a
/// v128 in two slots, a reference as one word that is 0 for null.
using Slot = std::uint64_t;

struct Seat;

struct Anchor {
  std::atomic<std::uint64_t> generation{0};
  StoreState* state = nullptr;
  /// Where arguments and results are passed.
  Slot* transfer = nullptr;
  /// That of the thread which used the store last (turn.h).
  std::atomic<Seat*> seat{nullptr};
};

/// Names a store.
struct StoreId {
  Anchor* anchor = nullptr;
  std::uint64_t generation = 0;

  [[nodiscard]] bool alive() const noexcept {
    if (anchor == nullptr) [[unlikely]] {
      return false;
    }
    return anchor->generation.load(std::memory_order_relaxed) == generation;
  }
  bool operator==(const StoreId&) const = default;
};

/// Names an object in a store. `object` may be followed only while the store is alive.
struct Handle {
  StoreId store;
  void* object = nullptr;

  bool operator==(const Handle&) const = default;
};

}  // namespace backstop::detail
