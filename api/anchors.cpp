#include "api/anchors.h"

#include <backstop/detail/turn.h>
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <bit>
#include <deque>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "api/store_state.h"
#include "runtime/exec/host_entry.h"
#include "runtime/module/lasting.h"

namespace backstop::detail {
namespace {

using Thread = const void*;

struct SeatedAnchor : Anchor {
  // Gives the store to `thread`. The mutex is held, and no other seat has a holder.
  Seat& seat_thread(Thread thread, bool may_call, bool needs_review) {
    Seat& own = seats[thread];
    own.user = thread;
    own.caller = may_call ? thread : nullptr;
    own.is_undisturbed = !needs_review;
    seat = &own;
    return own;
  }

  std::mutex mutex;
  // A thread that has lost its seat may still write to it, so none is ever removed.
  std::map<Thread, Seat> seats;
};

struct Pool {
  std::mutex mutex;
  std::deque<SeatedAnchor> anchors;
  std::vector<SeatedAnchor*> unused;
};

Pool& pool() {
  static Pool& instance = rt::lasting(new Pool);
  return instance;
}

SeatedAnchor& take_from_pool() {
  const std::scoped_lock lock{pool().mutex};
  if (pool().unused.empty()) {
    // So that giving back cannot fail.
    pool().unused.reserve(std::bit_ceil(pool().anchors.size() + 1));
    return pool().anchors.emplace_back();
  }
  SeatedAnchor& anchor = *pool().unused.back();
  pool().unused.pop_back();
  return anchor;
}

// Where the system has no such barrier, two threads that begin within nanoseconds may go unnoticed.
void order_all_threads() {
  if (syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0) {
    syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0);
    syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0);
  }
}

// False, with nothing changed, if its thread is using the store.
bool vacate(Seat& seat) {
  if (seat.is_busy) {
    return false;
  }
  const Thread user = seat.user.exchange(nullptr);
  const Thread caller = seat.caller.exchange(nullptr);
  // If the seat turns out to be busy, its thread merely takes the slow way once.
  seat.is_undisturbed = false;
  order_all_threads();
  if (seat.is_busy) {
    seat.user = user;
    seat.caller = caller;
    return false;
  }
  return true;
}

}  // namespace

Anchor& take_anchor() {
  SeatedAnchor& anchor = take_from_pool();
  const std::scoped_lock lock{anchor.mutex};
  if (Seat* const last = anchor.seat) {
    last->user = last->caller = nullptr;
    last->is_busy = false;
  }
  anchor.seat_thread(__builtin_thread_pointer(), /*may_call=*/true, /*needs_review=*/false);
  return anchor;
}

void give_back(Anchor& anchor) noexcept {
  const std::scoped_lock lock{pool().mutex};
  pool().unused.push_back(&static_cast<SeatedAnchor&>(anchor));
}

[[gnu::noinline]] bool take_over(Anchor& plain_anchor, Purpose purpose) {
  auto& anchor = static_cast<SeatedAnchor&>(plain_anchor);
  const Thread thread = __builtin_thread_pointer();
  const auto refuse_call = [] { return Trap{std::string{rt::on_another_stack}}; };

  std::unique_lock lock{anchor.mutex};
  // First, so that nothing can fail while no seat has a holder.
  const Seat& own = anchor.seats[thread];
  while (anchor.seat != &own && !vacate(*anchor.seat)) {
    if (purpose == Purpose::call) {
      throw refuse_call();
    }
    if (purpose == Purpose::use) {
      throw UsageError{"another thread is using the store"};
    }
    lock.unlock();
    std::this_thread::yield();
    lock.lock();
  }
  // By the stack and not by the thread, since a host function's fiber may move to another thread.
  const rt::Stack& stack = anchor.state->context().stack;
  const bool may_call = purpose == Purpose::resume || !stack.is_running() ||
                        stack.contains(reinterpret_cast<uintptr_t>(__builtin_frame_address(0)));
  Seat& seat = anchor.seat_thread(thread, may_call, anchor.state->needs_review());
  if (purpose == Purpose::call && !may_call) {
    throw refuse_call();
  }
  return seat.is_busy.exchange(true);
}

}  // namespace backstop::detail
