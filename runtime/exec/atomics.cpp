#include "runtime/exec/atomics.h"

#include <atomic>
#include <chrono>
#include <new>

#include "runtime/store/owned_entities.h"
#include "runtime/store/store.h"

namespace backstop::rt::operations {
namespace {

TrapKind check_access(const Instance& instance, const MemoryInstance& memory, uint64_t index,
                      uint64_t offset, uint64_t size) {
  const uint64_t address = index + offset;
  if (address % size != 0) {
    return TrapKind::unaligned_atomic;
  }
  // A memory's size is a multiple of the access's.
  if (address < index || address >= memory.size) {
    instance.context->trap_subject = address;
    return TrapKind::memory_out_of_bounds;
  }
  return TrapKind::none;
}

template <typename Cell>
std::atomic_ref<Cell> cell_at(const MemoryInstance& memory, uint64_t address) {
  return std::atomic_ref{*reinterpret_cast<Cell*>(memory.base + address)};
}

// `values` are the operands after the index. Only their low bits count.
template <typename Cell>
Slot apply(Atomic what, std::atomic_ref<Cell> cell, const Slot* values) {
  if (what == Atomic::load) {
    return cell.load();
  }
  auto value = static_cast<Cell>(values[0]);
  switch (what) {
    case Atomic::add:
      return cell.fetch_add(value);
    case Atomic::sub:
      return cell.fetch_sub(value);
    case Atomic::and_:
      return cell.fetch_and(value);
    case Atomic::or_:
      return cell.fetch_or(value);
    case Atomic::xor_:
      return cell.fetch_xor(value);
    case Atomic::compare_exchange:
      cell.compare_exchange_strong(value, static_cast<Cell>(values[1]));
      return value;
    default:  // A store is an exchange whose result is dropped.
      return cell.exchange(value);
  }
}

Deadline end_of(int64_t timeout) {
  if (timeout < 0) {
    return Deadline::max();
  }
  const Deadline now = Deadline::clock::now();
  return now +
         std::min<Deadline::duration>(std::chrono::nanoseconds{timeout}, Deadline::max() - now);
}

OperationResult sleep_in(WaitQueue& queue, WaitQueue::Waiter& waiter, const Store& store,
                         int64_t timeout) {
  const Deadline deadline = end_of(timeout);
  while (!waiter.is_notified.load(std::memory_order_acquire)) {
    const bool is_interrupted = store.is_interrupted();
    if (!is_interrupted && (timeout < 0 || Deadline::clock::now() < deadline)) {
      store.parker()->park_until(deadline);
    } else if (queue.cancel(waiter)) {
      return {raw(Wakening::timed_out), is_interrupted ? TrapKind::interrupted : TrapKind::none};
    }
  }
  return {raw(Wakening::notified)};
}

template <typename Cell>
OperationResult wait_for_change(const Instance& instance, MemoryInstance& memory, uint64_t index,
                                uint64_t offset, Cell expected, int64_t timeout) try {
  if (const TrapKind kind = check_access(instance, memory, index, offset, sizeof(Cell));
      kind != TrapKind::none) {
    return {.trap = kind};
  }
  if (!memory.type.is_shared) {
    return {.trap = TrapKind::wait_on_unshared_memory};
  }
  const Store& store = *instance.context->store;
  WaitQueue& queue = OwnedMemory::of(memory).waiters();
  WaitQueue::Waiter waiter{index + offset, store.parker()};
  if (!queue.add_if(waiter, [&] { return cell_at<Cell>(memory, waiter.address) == expected; })) {
    return {raw(Wakening::not_equal)};
  }
  return sleep_in(queue, waiter, store, timeout);
} catch (const std::bad_alloc&) {
  return {.trap = TrapKind::out_of_memory};
}

}  // namespace

OperationResult memory_wait32(Instance& instance, MemoryIndex memory, uint64_t index,
                              uint64_t offset, uint32_t expected, int64_t timeout) noexcept {
  return wait_for_change(instance, instance.memory(memory), index, offset, expected, timeout);
}

OperationResult memory_wait64(Instance& instance, MemoryIndex memory, uint64_t index,
                              uint64_t offset, uint64_t expected, int64_t timeout) noexcept {
  return wait_for_change(instance, instance.memory(memory), index, offset, expected, timeout);
}

OperationResult memory_notify(Instance& instance, MemoryIndex memory, uint64_t index,
                              uint64_t offset, uint32_t count) noexcept try {
  MemoryInstance& target = instance.memory(memory);
  const TrapKind kind = check_access(instance, target, index, offset, sizeof(uint32_t));
  if (kind != TrapKind::none || !target.type.is_shared) {
    return {.trap = kind};
  }
  return {OwnedMemory::of(target).waiters().notify(index + offset, count)};
} catch (const std::bad_alloc&) {
  return {.trap = TrapKind::out_of_memory};
}

OperationResult atomic_access(Instance& instance, Opcode opcode, MemoryIndex memory,
                              uint64_t offset, const Slot* operands) noexcept {
  const Slot index = operands[0];
  const Slot* const values = operands + 1;
  switch (opcode) {
    case Opcode::memory_atomic_notify:
      return memory_notify(instance, memory, index, offset, static_cast<uint32_t>(values[0]));
    case Opcode::memory_atomic_wait32:
      return memory_wait32(instance, memory, index, offset, static_cast<uint32_t>(values[0]),
                           static_cast<int64_t>(values[1]));
    case Opcode::memory_atomic_wait64:
      return memory_wait64(instance, memory, index, offset, values[0],
                           static_cast<int64_t>(values[1]));
    default:
      break;
  }
  const OpcodeInfo& access = info(opcode);
  const MemoryInstance& target = instance.memory(memory);
  if (const TrapKind kind = check_access(instance, target, index, offset, access.access_size);
      kind != TrapKind::none) {
    return {.trap = kind};
  }
  switch (access.access_size) {
    case sizeof(uint8_t):
      return {apply(access.atomic, cell_at<uint8_t>(target, index + offset), values)};
    case sizeof(uint16_t):
      return {apply(access.atomic, cell_at<uint16_t>(target, index + offset), values)};
    case sizeof(uint32_t):
      return {apply(access.atomic, cell_at<uint32_t>(target, index + offset), values)};
    default:
      return {apply(access.atomic, cell_at<uint64_t>(target, index + offset), values)};
  }
}

OperationResult atomic_fence(Instance& /*instance*/) noexcept {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  return {};
}

}  // namespace backstop::rt::operations
