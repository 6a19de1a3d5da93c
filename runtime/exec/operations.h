// The instructions on memories, tables and the heap that both tiers leave to the runtime.
//
// They share one shape, so that compiled code calls them all alike: the instance, then at most
// five integers, with addresses and counts zero-extended. They report a trap and do not raise it.
// Those that allocate, and the two that grow, may collect garbage.
#pragma once

#include <cstdint>

#include "runtime/module/indices.h"
#include "runtime/module/trap_kind.h"
#include "runtime/numeric/slot.h"
#include "runtime/store/objects.h"

namespace backstop::rt {

class Instance;

struct OperationResult {
  Slot value = 0;
  TrapKind trap = TrapKind::none;
};

// The sizes that compiled code may copy and fill in line, a chunk at a time. It writes the last
// chunk first, so a trap names the address of that one, on every tier.
namespace small_block {
inline constexpr uint32_t chunk = 16;
inline constexpr uint32_t largest = 8 * chunk;

constexpr bool fits(uint64_t size) {
  return size >= chunk && size <= largest;
}
}  // namespace small_block

namespace operations {

// Growth gives the old size, or -1 in the address type.
OperationResult memory_grow(Instance& instance, MemoryIndex memory, uint64_t pages) noexcept;
OperationResult memory_fill(Instance& instance, MemoryIndex memory, uint64_t destination,
                            uint32_t byte, uint64_t count) noexcept;
OperationResult memory_copy(Instance& instance, MemoryIndex to, MemoryIndex from,
                            uint64_t destination, uint64_t source, uint64_t count) noexcept;
OperationResult memory_init(Instance& instance, DataIndex data, MemoryIndex memory,
                            uint64_t destination, uint64_t source, uint64_t count) noexcept;
OperationResult data_drop(Instance& instance, DataIndex data) noexcept;

OperationResult table_grow(Instance& instance, TableIndex table, Reference value,
                           uint64_t count) noexcept;
OperationResult table_fill(Instance& instance, TableIndex table, uint64_t destination,
                           Reference value, uint64_t count) noexcept;
OperationResult table_copy(Instance& instance, TableIndex to, TableIndex from, uint64_t destination,
                           uint64_t source, uint64_t count) noexcept;
OperationResult table_init(Instance& instance, ElementIndex element, TableIndex table,
                           uint64_t destination, uint64_t source, uint64_t count) noexcept;
OperationResult elem_drop(Instance& instance, ElementIndex element) noexcept;

// The other ways to make a struct or array are one of these two, followed by stores or a fill.
OperationResult struct_new_default(Instance& instance, TypeIndex type) noexcept;
OperationResult array_new_default(Instance& instance, TypeIndex type, uint32_t length) noexcept;
OperationResult array_new_data(Instance& instance, TypeIndex type, DataIndex data, uint32_t source,
                               uint32_t length) noexcept;
OperationResult array_new_elem(Instance& instance, TypeIndex type, ElementIndex element,
                               uint32_t source, uint32_t length) noexcept;
// `high` is the second slot of a v128.
OperationResult array_fill(Instance& instance, Reference array, uint32_t destination,
                           uint32_t count, Slot low, Slot high) noexcept;
OperationResult array_copy(Instance& instance, Reference to, uint32_t destination, Reference from,
                           uint32_t source, uint32_t count) noexcept;
OperationResult array_init_data(Instance& instance, DataIndex data, Reference array,
                                uint32_t destination, uint32_t source, uint32_t count) noexcept;
OperationResult array_init_elem(Instance& instance, ElementIndex element, Reference array,
                                uint32_t destination, uint32_t source, uint32_t count) noexcept;

// box_pending (propagation.h) in this shape. The pending exception must not be a box.
OperationResult box_exception(Instance& instance) noexcept;

OperationResult observe_throw(Instance& instance) noexcept;

}  // namespace operations
}  // namespace backstop::rt
