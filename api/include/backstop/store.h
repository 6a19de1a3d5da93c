// The store: the owner of instances and of everything that they can reach.
//
// Instance, Func, Memory, Table, Global, Tag, Ref and Exception are handles to things in a store.
// They are cheap to copy and do not keep the store alive. Using one after its store is gone, or
// with another store, is a `UsageError`.
#pragma once

#include <backstop/backtrace.h>
#include <backstop/detail/handle.h>
#include <backstop/engine.h>

#include <cstdint>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

namespace backstop {

namespace detail {
class Interruption;
class ThreadGroup;
}  // namespace detail

/// What the guests of one store may use.
struct StoreLimits {
  /// No limit but the implementation's own.
  static constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();
  /// 8 MiB on a thread's own stack, and 32 KiB on a fiber's, whose size cannot be found out. The
  /// odd byte tells it from a limit that the host has chosen, which holds on a fiber too.
  static constexpr std::uint64_t default_max_stack = (std::uint64_t{8} << 20U) + 1;
  /// The default of `max_threads`.
  static constexpr std::uint32_t default_max_threads = 1024;

  /// Bytes in all memories, tables, structs, arrays and kept exceptions together. Past their first
  /// MiB, the host's functions, tags and globals count too. A guest's threads share this limit.
  std::uint64_t max_memory = unlimited;
  /// Bytes of stack for guest frames. The calling thread's own stack is always a limit too. The
  /// interpreter's frames are larger, and may take eight times as much.
  std::uint64_t max_stack = default_max_stack;
  /// Collects garbage at every allocation. Very slow: for tests.
  bool collect_at_every_allocation = false;
  /// How many threads of its own a guest may have at once. Each gets a stack of `max_stack`.
  std::uint32_t max_threads = default_max_threads;
};

/// Stops a store's guest from any thread. It may outlive the store, and then does nothing.
class Interrupter {
 public:
  // Moving copies, so that no interrupter is ever empty.
  Interrupter(const Interrupter&) = default;
  Interrupter& operator=(const Interrupter&) = default;
  ~Interrupter() = default;

  /// Ends the running call, or else the next one, with a trap of kind `interrupted`. The request
  /// stands until that trap leaves the outermost call. See `EngineOptions::interruptible_loops`.
  void interrupt() const;

  /// Withdraws a request that has not stopped a call yet.
  void cancel() const;

 private:
  friend detail::Access;
  explicit Interrupter(std::shared_ptr<detail::Interruption> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::Interruption> state_;
};

/// An isolated world of instances. One thread at a time may use a store and its handles; a second
/// gets a `Trap` from a call. Anything else that would change the store is a `UsageError`, unless
/// the first thread is inside a host function or a resolver.
class Store {
 public:
  /// An empty store whose modules must come from `engine`.
  explicit Store(const Engine& engine, const StoreLimits& limits = {});

  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;

  /// Stops its guests' threads, and frees its instances, memories, host functions and host values.
  ~Store();

  /// The engine that it was made with.
  [[nodiscard]] const Engine& engine() const;

  /// The means for another thread to stop this store's guest.
  [[nodiscard]] Interrupter interrupter() const;

  /// Whether an interruption has been requested. A host function that sees this should return
  /// `Trap{TrapKind::interrupted}`.
  [[nodiscard]] bool interrupted() const;

  /// A file descriptor that is readable while `interrupted()`, for a host function to poll along
  /// with whatever it waits for. The store owns it: do not read or close it.
  [[nodiscard]] int interrupt_descriptor() const;

  /// Stops the threads that its guests have started, and waits for them. Returns where each stood,
  /// also if it was stopped when the guest ended.
  std::vector<Backtrace> stop_threads();

  /// Frees unreachable objects and host values now. This also happens by itself.
  void collect_garbage();

 private:
  friend detail::Access;
  Store(const Engine& engine, const StoreLimits& limits, detail::ThreadGroup& group);

  detail::StoreId id_;
};

}  // namespace backstop
