// A store: the owner of instances and of everything that they can reach.
//
// Nothing but heap objects is freed before the store is, and nothing moves. One thread at a time
// uses a store, except where a member says otherwise.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/module/type_registry.h"
#include "runtime/store/abort.h"
#include "runtime/store/budget.h"
#include "runtime/store/context.h"
#include "runtime/store/entities.h"
#include "runtime/store/executable.h"
#include "runtime/store/heap.h"
#include "runtime/store/instance.h"
#include "runtime/store/parker.h"

namespace backstop::rt {

class OwnedMemory;

struct StoreOptions {
  static constexpr uint64_t unlimited = MemoryLimit::unlimited;
  static constexpr uint64_t default_max_stack = uint64_t{8} << 20;

  // Bytes in all memories and tables, in the heap and in the host's own entities, together.
  uint64_t max_memory = unlimited;
  // Bytes of native stack. The thread's own bounds are a limit too. Unless it is set, the stack of
  // a fiber is taken to be small.
  std::optional<uint64_t> max_stack = std::nullopt;
  // Receives the lines of trace_arrival (trace.h).
  std::function<void(std::string_view)> trace = nullptr;
  // For tests: finds references that the collector cannot see.
  bool collect_at_every_allocation = false;
  // For compiled code, which then finds accesses out of bounds by their faults.
  bool guards_memories = true;
  // If set, it takes the place of `max_memory`.
  std::shared_ptr<MemoryLimit> shared_limit = nullptr;
};

class Store {
 public:
  // Throws ResourceError.
  explicit Store(StoreOptions options = {});
  ~Store();
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;

  const StoreOptions& options() const { return options_; }
  Context& context() { return context_; }
  Heap& heap() { return heap_; }
  Budget& budget() { return budget_; }
  // Charges the budget. It may collect garbage to make room.
  [[nodiscard]] bool try_charge(uint64_t bytes) noexcept {
    return heap_.make_room(bytes) && budget_.try_charge(bytes);
  }

  // Where its thread sleeps. An interruption wakes it.
  const std::shared_ptr<Parker>& parker() const { return parker_; }

  // Which of a guest's threads it runs, for backtraces and traces.
  ThreadNumber thread() const { return thread_; }
  void set_thread(ThreadNumber thread) { thread_ = thread; }

  // Why the last call ended in Outcome::aborted. Whoever reports it may move it out.
  Abort& abort() { return abort_; }

  // Any thread may call these three while the store exists. A request makes every check of the
  // stack limit trap, in this call and in later ones, until it is cancelled.
  void interrupt();
  void cancel_interrupt();
  bool is_interrupted() const { return context_.is_interrupted(); }

  // For HostEntry: moves the stack limit without losing an interruption.
  void set_stack_limit(uintptr_t limit) noexcept;

  // These five add entities. They may collect garbage, and throw ResourceError.
  //
  // `closure` becomes the function's `data`, and lives as long as the store.
  FunctionInstance& add_host_function(TypeHandle type, Invoker invoke,
                                      std::shared_ptr<void> closure, uint64_t closure_size = 0);
  const TagInstance& add_tag(TypeHandle type);
  // `value` holds the slots of a value of that type.
  GlobalInstance& add_global(const GlobalType& type, std::span<const Slot> value);
  MemoryInstance& add_memory(const MemoryType& type);
  TableInstance& add_table(const TableType& type, Reference initial);

  // A shared memory, which the store keeps from now on.
  void attach(OwnedMemory& memory);

  // Each gives the old size, in pages or elements, or nothing if refused. They may collect garbage.
  std::optional<uint64_t> grow(MemoryInstance& memory, uint64_t pages) noexcept;
  std::optional<uint64_t> grow(TableInstance& table, uint64_t count, Reference value) noexcept;

  std::span<Instance* const> instances() const { return instances_; }
  // For instantiate.h: a numbered instance whose words are all zero.
  Instance& add_instance(std::shared_ptr<Executable> executable);
  const Instance& instance_at(Site site) const {
    return *instances_[raw(site) >> site_offset_bits];
  }

  // Whether `address` lies in the reservation of one of this store's memories. Async-signal-safe
  // on the thread that is running the store's code.
  bool is_guarded(const void* address) const noexcept;

  // For the heap: marks what globals, tables and element segments refer to.
  void mark_entities(Marker& marker) const;

 private:
  struct Entities;

  void charge_for_record(uint64_t bytes);
  template <typename Make>
  auto& add_record(uint64_t size, Make make);

  Context context_;
  StoreOptions options_;
  Budget budget_;
  Abort abort_;
  Heap heap_;
  std::unique_ptr<Entities> entities_;
  std::vector<Instance*> instances_;
  uint64_t record_bytes_ = 0;
  std::shared_ptr<Parker> parker_ = std::make_shared<Parker>();
  ThreadNumber thread_ = main_thread;

  std::mutex limit_mutex_;  // Held to change either form of the stack limit.
};

}  // namespace backstop::rt
