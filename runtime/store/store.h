// A store: the owner of instances and of everything that they can reach.
//
// Nothing but heap objects is freed before the store is, and nothing moves. One thread at a time
// uses a store, except where a member says otherwise.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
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
#include "runtime/store/scratch_records.h"
#include "runtime/store/spin_lock.h"

namespace backstop::rt {

class MemoryImage;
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

// What running code tells the host between two instructions. None of these may throw.
class Supervisor {
 public:
  virtual ~Supervisor() = default;

  // These two may suspend the stack. They give the trap to end in, or TrapKind::none to go on.
  virtual TrapKind on_pause() noexcept = 0;
  virtual TrapKind on_empty_fuel() noexcept = 0;
  // With CodeOptions::observes_throws, when a `throw` has made its exception the pending one.
  virtual void on_throw() noexcept = 0;
};

class Store {
 public:
  // Throws ResourceError.
  explicit Store(StoreOptions options = {});
  ~Store();
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;

  const StoreOptions& options() const { return options_; }
  // Of its own stack, whichever is running.
  uint64_t max_stack() const;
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

  // Any thread may call these four while the store exists. An interruption makes every check of the
  // stack limit trap, in this call and in later ones, until it is cancelled. A pause makes the next
  // check call the supervisor.
  void interrupt();
  void cancel_interrupt();
  bool is_interrupted() const { return context_.is_interrupted(); }
  void request_pause();
  bool take_pause_request() noexcept;

  // May be null.
  Supervisor* supervisor() const { return supervisor_; }
  void set_supervisor(Supervisor& supervisor) { supervisor_ = &supervisor; }

  // These two move the stack limit without losing a request.
  void set_stack_limit(uintptr_t limit) noexcept;
  void exchange_stack(Stack& other) noexcept;
  // Each Fiber keeps one here.
  std::list<ParkedStack>& parked_stacks() { return parked_stacks_; }

  ScratchRecords& scratch_records();

  // These five add entities. They may collect garbage, and throw ResourceError.
  //
  // `closure` becomes the function's `data`, and lives as long as the store.
  FunctionInstance& add_host_function(TypeHandle type, Invoker invoke,
                                      std::shared_ptr<void> closure, uint64_t closure_size = 0);
  const TagInstance& add_tag(TypeHandle type);
  // `value` holds the slots of a value of that type.
  GlobalInstance& add_global(const GlobalType& type, std::span<const Slot> value);
  // With an image, which is of a memory of that type, it starts as a copy of that.
  MemoryInstance& add_memory(const MemoryType& type, const MemoryImage* image = nullptr);
  TableInstance& add_table(const TableType& type, Reference initial);

  // For an object whose type may belong to no instance here.
  void retain_type(const TypeHandle& type);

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

  // The memory of this store in whose reservation `address` lies, or null. Async-signal-safe on the
  // thread that is running the store's code.
  const MemoryInstance* memory_around(const void* address) const noexcept;

  // For the heap: marks what globals, tables and element segments refer to.
  void mark_entities(Marker& marker) const;

 private:
  struct Entities;

  template <typename Change>
  void change_limit(const Change& change) noexcept;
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
  Supervisor* supervisor_ = nullptr;
  std::list<ParkedStack> parked_stacks_;

  SpinLock limit_lock_;  // Held to change the stack limit, or anything that it follows from.
  bool wants_interruption_ = false;
  bool wants_pause_ = false;
};

}  // namespace backstop::rt
