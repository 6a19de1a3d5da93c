// A native stack of its own for some of a store's calls, which can be left and entered again.
//
//   | guard | headroom | <- native frames | interpreter's slots -> |
//
// The two stacks begin side by side, so a shallow fiber touches few pages. Whichever of the fiber
// and its resumer is not running is parked with the store, for the collector. A fiber may go on on
// another thread. It must have finished, or not have begun, when it or its store is destroyed.
#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <utility>

#include "runtime/store/reservation.h"
#include "runtime/store/sanitizer_interface.h"
#include "runtime/store/store.h"

namespace backstop::rt {

class Fiber {
 public:
  // Wasm frames get `max_stack` bytes. `body` must not throw. Throws ResourceError.
  Fiber(Store& store, uint64_t max_stack, std::function<void()> body);
  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  // Runs it until it suspends or finishes. The caller holds a HostEntry.
  void resume() noexcept { switch_sides(); }
  // On the fiber: returns from `resume`.
  void suspend() noexcept { switch_sides(); }
  // The same from a checkpoint, where arguments may be on their way to a callee.
  void suspend_at_checkpoint() noexcept;

  bool has_finished() const { return has_finished_; }
  // When it has finished, for an owner that wants the captures to outlast it.
  std::function<void()> take_body() { return std::move(body_); }
  // While it is suspended: interrupts its code for good.
  void cancel() { parked_->stack.is_cancelled = true; }

 private:
  // What the C++ ABI keeps for each thread of the exceptions being thrown and handled.
  struct HandledExceptions {
    void* caught = nullptr;
    unsigned uncaught = 0;
  };

  // What only the sanitizers know of the other side.
  struct Shadow {
    const void* bottom = nullptr;
    size_t size = 0;
    void* thread = nullptr;
  };

  // Boost's own fiber class hides the stack pointer, which the collector needs, and tells the
  // sanitizers of a switch only if Boost was built for them.
  using Transfer = boost::context::detail::transfer_t;

  [[noreturn]] static void begin(Transfer from) noexcept;

  // After a switch the processor mispredicts the return from each frame, so this makes none.
  [[gnu::always_inline]] void switch_sides() noexcept {
    // NOLINTNEXTLINE(*-const-cast): Boost's name for a position.
    auto* const target = const_cast<void*>(parked_->position);
    exchange_state();
    void* fake_stack = nullptr;
    if (__sanitizer_start_switch_fiber != nullptr) [[unlikely]] {
      __sanitizer_start_switch_fiber(has_finished_ ? nullptr : &parked_->fake_stack, shadow_.bottom,
                                     shadow_.size);
      fake_stack = parked_->fake_stack;
    }
    if (__tsan_switch_to_fiber != nullptr) [[unlikely]] {
      __tsan_switch_to_fiber(std::exchange(shadow_.thread, __tsan_get_current_fiber()), 0);
    }
    arrive(boost::context::detail::jump_fcontext(target, this).fctx, fake_stack);
  }

  void exchange_state() noexcept;

  void arrive(const void* other_position, void* own_fake_stack) noexcept {
    if (__sanitizer_finish_switch_fiber != nullptr) [[unlikely]] {
      __sanitizer_finish_switch_fiber(own_fake_stack, &shadow_.bottom, &shadow_.size);
    }
    parked_->position = other_position;
  }

  Store& store_;
  std::function<void()> body_;
  Reservation memory_;
  // These three are of the side that is not running.
  std::list<ParkedStack>::iterator parked_;
  HandledExceptions exceptions_;
  Shadow shadow_;
  bool has_finished_ = false;
};

}  // namespace backstop::rt
