// Atomics.wait and Atomics.notify. QuickJS's own cannot be interrupted, and know nothing of the
// Wasm code that waits and notifies in the same memory.

#include <fmt/core.h>

#include <array>
#include <atomic>
#include <map>
#include <utility>

#include "js/system/agent.h"
#include "js/system/waiting.h"

namespace backstop::js {

struct AtomicWaiter {
  const uint8_t* address;
  std::shared_ptr<Doorbell> doorbell;
  bool is_notified = false;
};

namespace {

// As memory.atomic.wait32 numbers them.
enum class Wakening : int32_t { ok, not_equal, timed_out };

// A wait in a Wasm memory is that instruction's, so that the two share one queue.
class WasmWaits final : public Native {
 public:
  static constexpr const char* name = "the state of Atomics";

  Wakening wait(Agent& agent, const SharedMemory& memory, std::span<uint8_t> cell, int64_t expected,
                posix::Deadline deadline) {
    const auto left = deadline - std::chrono::steady_clock::now();
    const int64_t timeout =
        deadline == posix::Deadline::max() ? -1 : std::max<int64_t>(left.count(), 0);
    const int64_t address = cell.data() - memory.bytes().data();
    const Result<int32_t> result =
        instance_for(agent.realm().store(), memory)
            .func<int32_t(int64_t, int64_t, int64_t)>(cell.size() == sizeof(int32_t) ? "32" : "64")
            .try_call(address, expected, timeout);
    if (!result) {
      agent.bridge().calls.raise(result.failure());
      throw Thrown{};
    }
    return Wakening{result.value()};
  }

 private:
  const Instance& instance_for(Store& store, const SharedMemory& shared) {
    const Memory memory = shared.in(store);
    if (const auto known = instances_.find(identity_of(memory)); known != instances_.end()) {
      return known->second;
    }
    const MemoryType type = memory.type();
    const bool is_wide = type.address == AddressType::i64;
    const std::string text = fmt::format(
        R"((import "" "" (memory {0} 0 {1} shared))
           (func $Atomics.wait (export "32") (param i64 i64 i64) (result i32)
             (memory.atomic.wait32 {2} (i32.wrap_i64 (local.get 1)) (local.get 2)))
           (func (export "64") (param i64 i64 i64) (result i32)
             (memory.atomic.wait64 {2} (local.get 1) (local.get 2))))",
        is_wide ? "i64" : "", *type.max,
        is_wide ? "(local.get 0)" : "(i32.wrap_i64 (local.get 0))");
    Linker linker{store};
    linker.define("", "", memory);
    const Instance instance = linker.instantiate(Module::from_text(store.engine(), text));
    return instances_.emplace(identity_of(memory), instance).first->second;
  }

  std::map<Identity, Instance> instances_;
};

bool holds(std::span<uint8_t> cell, int64_t expected) {
  if (cell.size() == sizeof(int32_t)) {
    return std::atomic_ref{*reinterpret_cast<int32_t*>(cell.data())} ==
           static_cast<int32_t>(expected);
  }
  return std::atomic_ref{*reinterpret_cast<int64_t*>(cell.data())} == expected;
}

Wakening wait_in_bytes(Agent& agent, SharedBlock& block, std::span<uint8_t> cell, int64_t expected,
                       posix::Deadline deadline) {
  AtomicWaiter waiter{cell.data(), agent.doorbell()};
  std::unique_lock lock{block.waiters_mutex};
  if (!holds(cell, expected)) {
    return Wakening::not_equal;
  }
  block.waiters.push_back(&waiter);
  Result<bool> has_time = true;
  while (!waiter.is_notified && has_time && has_time.value()) {
    lock.unlock();
    has_time = attempt([&] {
      std::array requests{waiter.doorbell->request()};
      return SystemCall{agent}.wait(requests, deadline);
    });
    waiter.doorbell->silence();
    lock.lock();
  }
  block.waiters.remove(&waiter);
  has_time.value();
  return waiter.is_notified ? Wakening::ok : Wakening::timed_out;
}

// The first argument is an array of just the element in question.
std::span<uint8_t> cell_in(const Arguments& arguments) {
  const std::span<uint8_t> cell = arguments.bytes(0);
  if ((cell.size() != sizeof(int32_t) && cell.size() != sizeof(int64_t)) ||
      reinterpret_cast<uintptr_t>(cell.data()) % cell.size() != 0) {
    throw_range_error(arguments.realm().context(), "invalid atomic access");
  }
  return cell;
}

JsValue atomic_wait(Agent& agent, const Arguments& arguments) {
  const std::span<uint8_t> cell = cell_in(arguments);
  const std::shared_ptr<SharedBlock> block = agent.shared_buffers().block_at(cell.data());
  if (!block) {
    throw_type_error(agent.realm().context(), "Atomics.wait needs a SharedArrayBuffer");
  }
  const int64_t expected = arguments.integer(1);
  const posix::Deadline deadline = deadline_in(arguments.number(2));
  const Wakening wakening = block->memory ? arguments.native<WasmWaits>(3).wait(
                                                agent, *block->memory, cell, expected, deadline)
                                          : wait_in_bytes(agent, *block, cell, expected, deadline);
  return agent.realm().number(static_cast<int32_t>(wakening));
}

JsValue atomic_notify(Agent& agent, const Arguments& arguments) {
  const uint8_t* const address = cell_in(arguments).data();
  const auto most = static_cast<uint32_t>(arguments.integer(1));
  const std::shared_ptr<SharedBlock> block = agent.shared_buffers().block_at(address);
  uint32_t count = 0;
  if (block && block->memory) {
    count = block->memory->notify(address - block->start(), most);
  } else if (block) {
    const std::scoped_lock lock{block->waiters_mutex};
    for (AtomicWaiter* waiter : block->waiters) {
      if (count < most && waiter->address == address && !std::exchange(waiter->is_notified, true)) {
        waiter->doorbell->ring();
        ++count;
      }
    }
  }
  return agent.realm().number(count);
}

}  // namespace

void define_atomics_methods(Agent& agent, const JsValue& target) {
  target.set("wasmWaits", agent.realm().wrap(std::make_unique<WasmWaits>()));
  define_methods<Agent>(agent.realm(), target, agent,
                        {{"atomicWait", atomic_wait}, {"atomicNotify", atomic_notify}});
}

}  // namespace backstop::js
