#include "runtime/exec/operations.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <span>

#include "runtime/exec/checkpoint.h"
#include "runtime/store/card_table.h"
#include "runtime/store/fields.h"
#include "runtime/store/instance_state.h"
#include "runtime/store/pages.h"
#include "runtime/store/store.h"
#include "runtime/unwind/propagation.h"

namespace backstop::rt::operations {
namespace {

// Moves between one and two Chunks' worth of bytes, as a first and a last chunk that may overlap.
template <typename Chunk>
void move_ends(uint8_t* to, const uint8_t* from, uint64_t count) {
  Chunk first;
  Chunk last;
  std::memcpy(&first, from, sizeof(Chunk));
  std::memcpy(&last, from + count - sizeof(Chunk), sizeof(Chunk));
  std::memcpy(to, &first, sizeof(Chunk));
  std::memcpy(to + count - sizeof(Chunk), &last, sizeof(Chunk));
}

using Wide = std::array<uint64_t, 2>;
constexpr uint64_t longest_short_copy = 2 * sizeof(Wide);

// Most copies are of short strings, for which the call of memmove costs more than the copy.
[[gnu::always_inline]] inline void move_short(uint8_t* to, const uint8_t* from, uint64_t count) {
  if (count >= sizeof(Wide)) {
    move_ends<Wide>(to, from, count);
  } else if (count >= sizeof(uint64_t)) {
    move_ends<uint64_t>(to, from, count);
  } else if (count >= sizeof(uint32_t)) {
    move_ends<uint32_t>(to, from, count);
  } else if (count >= sizeof(uint16_t)) {
    move_ends<uint16_t>(to, from, count);
  } else if (count == 1) {
    *to = *from;
  }
}

constexpr OperationResult trap(TrapKind kind) {
  return {.trap = kind};
}

constexpr bool fits(uint64_t start, uint64_t count, uint64_t size) {
  return count <= size && start <= size - count;
}

OperationResult out_of_bounds(const Instance& instance, uint64_t address) {
  instance.context->trap_subject = address;
  return trap(TrapKind::memory_out_of_bounds);
}

OperationResult written_out_of_bounds(const Instance& instance, uint64_t start, uint64_t count) {
  return out_of_bounds(instance,
                       small_block::fits(count) ? start + count - small_block::chunk : start);
}

// An empty segment or table may have no address, which the C library does not allow for.
void move_bytes(void* to, const void* from, uint64_t count) {
  if (count != 0) {
    std::memmove(to, from, count);
  }
}

Store& store_of(const Instance& instance) {
  return *instance.context->store;
}

// Code without loops or calls polls nowhere else, and may hold a million fills and copies. This
// comes after the work, so a caller that fills a new array, table or memory may ignore it.
OperationResult poll(const Instance& instance) {
  return trap(instance.context->is_interrupted() ? TrapKind::interrupted : TrapKind::none);
}

// Calls `work(offset, size)` for each piece of `count` bytes, since gigabytes take seconds.
template <typename Work>
OperationResult in_pieces(const Instance& instance, uint64_t count, bool backwards, Work work) {
  constexpr uint64_t piece = uint64_t{64} << 20U;
  instance.context->fuel -= static_cast<int64_t>(count / bytes_per_fuel);
  uint64_t done = 0;
  for (; count - done > piece; done += piece)
    [[unlikely]] {
      work(backwards ? count - done - piece : done, piece);
      if (instance.context->is_interrupted()) {
        return trap(TrapKind::interrupted);
      }
    }
  work(backwards ? 0 : done, count - done);
  return poll(instance);
}

// Apart from its caller, so that a short copy need save no registers.
[[gnu::noinline]] OperationResult copy_between_memories(Instance& instance, MemoryIndex to,
                                                        MemoryIndex from, uint64_t destination,
                                                        uint64_t source, uint64_t count) noexcept {
  const MemoryInstance& target = instance.memory(to);
  const MemoryInstance& origin = instance.memory(from);
  if (!fits(source, count, origin.size)) [[unlikely]] {
    return out_of_bounds(instance, source);
  }
  if (!fits(destination, count, target.size)) [[unlikely]] {
    return written_out_of_bounds(instance, destination, count);
  }
  if (count <= longest_short_copy) {
    move_short(target.base + destination, origin.base + source, count);
    return {};
  }
  return in_pieces(instance, count, destination > source, [&](uint64_t offset, uint64_t size) {
    std::memmove(target.base + destination + offset, origin.base + source + offset, size);
  });
}

OperationResult growth_result(std::optional<uint64_t> old_size, ValueType address_type) {
  return {old_size.value_or(address_type == i32_type ? UINT32_MAX : UINT64_MAX)};
}

OperationResult allocation_result(const void* object) {
  return {raw(reference_to(object)), object == nullptr ? TrapKind::out_of_memory : TrapKind::none};
}

OperationResult copy_to_table(Instance& instance, TableIndex to, std::span<const Reference> from,
                              uint64_t destination, uint64_t source, uint64_t count) {
  const TableInstance& table = instance.table(to);
  if (!fits(destination, count, table.size) || !fits(source, count, from.size())) {
    return trap(TrapKind::table_out_of_bounds);
  }
  move_bytes(table.elements + destination, from.data() + source, count * sizeof(Reference));
  return poll(instance);
}

// The part of a segment from which an array takes its elements.
struct SegmentPart {
  std::span<const std::byte> bytes;
  TrapKind trap = TrapKind::none;
};

SegmentPart data_part(const Instance& instance, DataIndex data, uint32_t source, uint64_t size) {
  const Bytes segment = instance.state->data[data];
  if (!fits(source, size, segment.size())) {
    return {{}, TrapKind::memory_out_of_bounds};
  }
  return {std::as_bytes(segment.subspan(source, size))};
}

SegmentPart element_part(const Instance& instance, ElementIndex element, uint32_t source,
                         uint32_t count) {
  const std::span<const Reference> segment = instance.state->elements[element];
  if (!fits(source, count, segment.size())) {
    return {{}, TrapKind::table_out_of_bounds};
  }
  return {std::as_bytes(segment.subspan(source, count))};
}

void note_written_elements(const Instance& instance, const Array& array, uint32_t start,
                           uint64_t bytes) {
  if (element_type(array).type.is_reference()) {
    note_writes(*instance.context, element_address(array, start), bytes);
  }
}

OperationResult copy_to_array(const Instance& instance, Array& array, uint32_t destination,
                              const SegmentPart& part) {
  if (part.trap != TrapKind::none) {
    return trap(part.trap);
  }
  move_bytes(element_address(array, destination), part.bytes.data(), part.bytes.size());
  note_written_elements(instance, array, destination, part.bytes.size());
  return poll(instance);
}

OperationResult new_array_from(Instance& instance, TypeIndex type, uint32_t length,
                               const SegmentPart& part) {
  if (part.trap != TrapKind::none) {
    return trap(part.trap);
  }
  const OperationResult result = array_new_default(instance, type, length);
  if (result.trap == TrapKind::none) {
    copy_to_array(instance, *pointer_from<Array>(Reference{result.value}), 0, part);
  }
  return result;
}

TrapKind check_range(const Array* array, uint32_t start, uint32_t count) {
  if (array == nullptr) {
    return TrapKind::null_array_reference;
  }
  return fits(start, count, array->length) ? TrapKind::none : TrapKind::array_out_of_bounds;
}

template <typename Element>
void fill(std::byte* elements, uint32_t count, Element value) {
  for (uint64_t index = 0; index < count; ++index) {
    std::memcpy(elements + index * sizeof value, &value, sizeof value);
  }
}

}  // namespace

OperationResult memory_grow(Instance& instance, MemoryIndex memory, uint64_t pages) noexcept {
  MemoryInstance& target = instance.memory(memory);
  return growth_result(store_of(instance).grow(target, pages), target.type.address_type);
}

OperationResult memory_fill(Instance& instance, MemoryIndex memory, uint64_t destination,
                            uint32_t byte, uint64_t count) noexcept {
  const MemoryInstance& target = instance.memory(memory);
  if (!fits(destination, count, target.size)) [[unlikely]] {
    return written_out_of_bounds(instance, destination, count);
  }
  uint8_t* const start = target.base + destination;
  return in_pieces(instance, count, /*backwards=*/false, [=](uint64_t offset, uint64_t size) {
    if (size >= smallest_sparse_range && static_cast<uint8_t>(byte) == 0) [[unlikely]] {
      clear_sparsely({start + offset, size});
    } else {
      std::memset(start + offset, static_cast<uint8_t>(byte), size);
    }
  });
}

OperationResult memory_copy(Instance& instance, MemoryIndex to, MemoryIndex from,
                            uint64_t destination, uint64_t source, uint64_t count) noexcept {
  const MemoryInstance& memory = instance.memory(to);
  if (to != from || count > longest_short_copy ||
      !fits(std::max(destination, source), count, memory.size)) {
    return copy_between_memories(instance, to, from, destination, source, count);
  }
  move_short(memory.base + destination, memory.base + source, count);
  return {};
}

OperationResult memory_init(Instance& instance, DataIndex data, MemoryIndex memory,
                            uint64_t destination, uint64_t source, uint64_t count) noexcept {
  const MemoryInstance& target = instance.memory(memory);
  const Bytes segment = instance.state->data[data];
  if (!fits(destination, count, target.size)) {
    return out_of_bounds(instance, destination);
  }
  if (!fits(source, count, segment.size())) {
    return trap(TrapKind::memory_out_of_bounds);
  }
  move_bytes(target.base + destination, segment.data() + source, count);
  return poll(instance);
}

OperationResult data_drop(Instance& instance, DataIndex data) noexcept {
  instance.state->data[data] = {};
  return {};
}

OperationResult table_grow(Instance& instance, TableIndex table, Reference value,
                           uint64_t count) noexcept {
  TableInstance& target = instance.table(table);
  return growth_result(store_of(instance).grow(target, count, value), target.type.address_type);
}

OperationResult table_fill(Instance& instance, TableIndex table, uint64_t destination,
                           Reference value, uint64_t count) noexcept {
  const TableInstance& target = instance.table(table);
  if (!fits(destination, count, target.size)) {
    return trap(TrapKind::table_out_of_bounds);
  }
  std::fill_n(target.elements + destination, count, value);
  return poll(instance);
}

OperationResult table_copy(Instance& instance, TableIndex to, TableIndex from, uint64_t destination,
                           uint64_t source, uint64_t count) noexcept {
  const TableInstance& origin = instance.table(from);
  return copy_to_table(instance, to, {origin.elements, origin.size}, destination, source, count);
}

OperationResult table_init(Instance& instance, ElementIndex element, TableIndex table,
                           uint64_t destination, uint64_t source, uint64_t count) noexcept {
  return copy_to_table(instance, table, instance.state->elements[element], destination, source,
                       count);
}

OperationResult elem_drop(Instance& instance, ElementIndex element) noexcept {
  instance.state->elements[element] = std::vector<Reference>{};
  return {};
}

OperationResult struct_new_default(Instance& instance, TypeIndex type) noexcept {
  return allocation_result(store_of(instance).heap().new_struct(*instance.module->types[type]));
}

OperationResult array_new_default(Instance& instance, TypeIndex type, uint32_t length) noexcept {
  if (instance.context->is_interrupted()) {
    return trap(TrapKind::interrupted);
  }
  return allocation_result(
      store_of(instance).heap().new_array(*instance.module->types[type], length));
}

OperationResult array_new_data(Instance& instance, TypeIndex type, DataIndex data, uint32_t source,
                               uint32_t length) noexcept {
  const uint64_t size = uint64_t{length} * instance.module->types[type]->fields.front().size;
  return new_array_from(instance, type, length, data_part(instance, data, source, size));
}

OperationResult array_new_elem(Instance& instance, TypeIndex type, ElementIndex element,
                               uint32_t source, uint32_t length) noexcept {
  return new_array_from(instance, type, length, element_part(instance, element, source, length));
}

OperationResult array_fill(Instance& instance, Reference array, uint32_t destination,
                           uint32_t count, Slot low, Slot high) noexcept {
  const auto* const target = pointer_from<Array>(array);
  if (const TrapKind kind = check_range(target, destination, count); kind != TrapKind::none) {
    return trap(kind);
  }
  std::byte* const elements = element_address(*target, destination);
  switch (element_type(*target).size) {
    case sizeof(uint8_t):
      std::memset(elements, static_cast<uint8_t>(low), count);
      break;
    case sizeof(uint16_t):
      fill(elements, count, static_cast<uint16_t>(low));
      break;
    case sizeof(uint32_t):
      fill(elements, count, static_cast<uint32_t>(low));
      break;
    case sizeof(uint64_t):
      fill(elements, count, low);
      note_written_elements(instance, *target, destination, count * sizeof(Reference));
      break;
    default:
      fill(elements, count, std::array{low, high});
      break;
  }
  return poll(instance);
}

OperationResult array_copy(Instance& instance, Reference to, uint32_t destination, Reference from,
                           uint32_t source, uint32_t count) noexcept {
  const auto* const target = pointer_from<Array>(to);
  const auto* const origin = pointer_from<Array>(from);
  if (target == nullptr || origin == nullptr) {
    return trap(TrapKind::null_array_reference);
  }
  if (!fits(destination, count, target->length) || !fits(source, count, origin->length)) {
    return trap(TrapKind::array_out_of_bounds);
  }
  const uint64_t size = uint64_t{count} * element_type(*target).size;
  std::memmove(element_address(*target, destination), element_address(*origin, source), size);
  note_written_elements(instance, *target, destination, size);
  return poll(instance);
}

OperationResult array_init_data(Instance& instance, DataIndex data, Reference array,
                                uint32_t destination, uint32_t source, uint32_t count) noexcept {
  auto* const target = pointer_from<Array>(array);
  if (const TrapKind kind = check_range(target, destination, count); kind != TrapKind::none) {
    return trap(kind);
  }
  const uint64_t size = uint64_t{count} * element_type(*target).size;
  return copy_to_array(instance, *target, destination, data_part(instance, data, source, size));
}

OperationResult array_init_elem(Instance& instance, ElementIndex element, Reference array,
                                uint32_t destination, uint32_t source, uint32_t count) noexcept {
  auto* const target = pointer_from<Array>(array);
  if (const TrapKind kind = check_range(target, destination, count); kind != TrapKind::none) {
    return trap(kind);
  }
  return copy_to_array(instance, *target, destination,
                       element_part(instance, element, source, count));
}

OperationResult box_exception(Instance& instance) noexcept {
  Context& context = *instance.context;
  const Exception* const box = box_pending_quickly(context);
  return allocation_result(box != nullptr ? box : box_pending(context));
}

OperationResult observe_throw(Instance& instance) noexcept {
  if (Supervisor* const supervisor = store_of(instance).supervisor()) {
    supervisor->on_throw();
  }
  return {};
}

}  // namespace backstop::rt::operations
