// The instructions of the threads proposal, in the shape of operations.h. Compiled code calls only
// those that wait and notify.
//
// Every access is sequentially consistent. Its alignment is checked before its bounds.
#pragma once

#include <cstdint>

#include "runtime/exec/operations.h"
#include "runtime/module/opcode.h"

namespace backstop::rt::operations {

// The result of a wait.
enum class Wakening : uint32_t { notified, not_equal, timed_out };

// `timeout` counts nanoseconds. A negative one never passes.
OperationResult memory_wait32(Instance& instance, MemoryIndex memory, uint64_t index,
                              uint64_t offset, uint32_t expected, int64_t timeout) noexcept;
OperationResult memory_wait64(Instance& instance, MemoryIndex memory, uint64_t index,
                              uint64_t offset, uint64_t expected, int64_t timeout) noexcept;
OperationResult memory_notify(Instance& instance, MemoryIndex memory, uint64_t index,
                              uint64_t offset, uint32_t count) noexcept;

// Any atomic access. `operands` holds those of the instruction, the index first.
OperationResult atomic_access(Instance& instance, Opcode opcode, MemoryIndex memory,
                              uint64_t offset, const Slot* operands) noexcept;
OperationResult atomic_fence(Instance& instance) noexcept;

}  // namespace backstop::rt::operations
