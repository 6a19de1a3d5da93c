// Keeps two threads from using one store at once, at the cost of a few plain loads and stores.
//
// Whatever changes a store holds a Turn. A host function gives up its caller's turn while it runs,
// so that it can have another thread work for it; that thread can do anything but call.
//
// Each thread that has used a store has a Seat there, and only one seat has a holder. Its thread
// marks the seat busy, and then checks that it is still the holder. Another thread first removes
// the holder, then has the system put a memory barrier on every running thread, and only then looks
// whether the seat is busy. So one of the two always sees the other, and only a thread that takes
// the store over pays for that.
#pragma once

#include <backstop/detail/handle.h>

#include <atomic>
#include <cstdint>

namespace backstop::detail {

struct Seat {
  /// The thread that may use the store, or null; and the same if it may call too.
  std::atomic<const void*> user{nullptr};
  std::atomic<const void*> caller{nullptr};
  std::atomic<bool> is_busy{false};
  /// A host function that returns has nothing to see to: the seat has kept its holder, the store is
  /// alive, and no `longjmp` is waiting to be thrown again.
  std::atomic<bool> is_undisturbed{false};
};

enum class Purpose : std::uint8_t {
  use,
  call,
  /// To go on with a call after a host function. This waits where the others throw.
  resume,
};

/// The slow way to begin a turn. Returns whether this thread had it already. Throws a `Trap` for a
/// call, and `UsageError` for a use.
[[gnu::cold]] bool take_over(Anchor& anchor, Purpose purpose);

/// Marks `seat` as busy, in such a way that the next load is not made before.
inline void occupy(Seat& seat) {
  seat.is_busy.store(true, std::memory_order_relaxed);
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

inline Seat& end_turn(Anchor& anchor) {
  Seat& seat = *anchor.seat.load(std::memory_order_acquire);
  seat.is_busy.store(false, std::memory_order_release);
  return seat;
}

/// For a store that is alive. It may be destroyed during the turn.
class Turn {
 public:
  explicit Turn(const StoreId& store, Purpose purpose = Purpose::use)
      : anchor_(*store.anchor), is_nested_(begin(purpose)) {}
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    if (!is_nested_) [[likely]] {
      end_turn(anchor_);
    }
  }

 private:
  [[nodiscard]] bool begin(Purpose purpose) const {
    const void* const thread = __builtin_thread_pointer();
    Seat& seat = *anchor_.seat.load(std::memory_order_acquire);
    const std::atomic<const void*>& holder = purpose == Purpose::use ? seat.user : seat.caller;
    if (holder.load(std::memory_order_relaxed) == thread) [[likely]] {
      if (seat.is_busy.load(std::memory_order_relaxed)) [[unlikely]] {
        return true;
      }
      occupy(seat);
      if (holder.load(std::memory_order_relaxed) == thread) [[likely]] {
        return false;
      }
      seat.is_busy.store(false, std::memory_order_release);
    }
    return take_over(anchor_, purpose);
  }

  Anchor& anchor_;
  bool is_nested_;
};

}  // namespace backstop::detail
