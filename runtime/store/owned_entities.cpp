#include "runtime/store/owned_entities.h"

#include <fmt/core.h>

#include <algorithm>
#include <new>
#include <string_view>
#include <utility>

#include "runtime/store/store.h"

namespace backstop::rt {
namespace {

constexpr uint64_t max_32_bit_size = uint64_t{4} << 30;

uint64_t supported_pages(const MemoryType& type) {
  const bool is_32_bit = type.address_type == i32_type;
  return (is_32_bit ? max_32_bit_size : OwnedMemory::max_64_bit_size) / page_size;
}

uint64_t max_size(const Limits& declared, uint64_t supported) {
  return std::min(declared.maximum.value_or(supported), supported);
}

struct Request {
  std::string_view entity;
  std::string_view unit;
  uint64_t unit_size;
  uint64_t count;
  uint64_t max_count;
};

[[noreturn]] void refuse(const Request& request, const Budget& budget) {
  std::string reason = "the system refused the memory";
  if (request.count > request.max_count) {
    reason = fmt::format("the most is {}", request.max_count);
  } else if (const uint64_t bytes = request.count * request.unit_size; !budget.has_room(bytes)) {
    reason = fmt::format("it needs {} bytes, and the memory limit of {} leaves {}", bytes,
                         budget.limit(), budget.limit() - budget.used());
  }
  throw ResourceError{fmt::format("cannot make a {} of {} {}: {}", request.entity, request.count,
                                  request.unit, reason)};
}

}  // namespace

OwnedMemory::OwnedMemory(Store& store, const MemoryType& memory_type)
    : MemoryInstance{nullptr, 0, memory_type} {
  const uint64_t most = max_size(type.pages, supported_pages(type));
  const uint64_t reachable = std::min(most, store.budget().limit() / page_size);
  if (type.pages.minimum <= reachable) {
    const bool wants_guard = type.address_type == i32_type && store.options().guards_memories;
    storage_ = std::make_shared<MemoryStorage>(Reservation::Request{
        .least = type.pages.minimum * page_size,
        .wanted = reachable * page_size,
        .ideal = wants_guard ? std::optional{MemoryStorage::guarded_size} : std::nullopt,
        .is_chosen = store.budget().limit() <= Reservation::process_limit() && reachable < most});
    base = storage_->base();
    is_guarded = storage_->is_guarded();
  }
  if (storage_ == nullptr || !grow(store, type.pages.minimum)) {
    refuse({"memory", "pages", page_size, type.pages.minimum, most}, store.budget());
  }
}

std::optional<uint64_t> OwnedMemory::grow(Store& store, uint64_t pages) noexcept {
  const uint64_t old_size = size;
  if (pages > max_size(type.pages, supported_pages(type)) - old_size / page_size) {
    return std::nullopt;
  }
  const uint64_t bytes = pages * page_size;
  if (!store.heap().make_room(bytes) || !storage_->grow(bytes)) {
    return std::nullopt;
  }
  store.budget().charge(bytes);
  size = storage_->size();
  return old_size / page_size;
}

OwnedTable::OwnedTable(Store& store, const TableType& table_type, Reference initial)
    : TableInstance{nullptr, 0, table_type} {
  if (!grow(store, type.size.minimum, initial)) {
    const uint64_t most = max_size(type.size, limits::table_elements);
    refuse({"table", "elements", sizeof(Reference), type.size.minimum, most}, store.budget());
  }
}

std::optional<uint64_t> OwnedTable::grow(Store& store, uint64_t count, Reference value) noexcept {
  if (count > max_size(type.size, limits::table_elements) - size ||
      !store.heap().make_room(count * sizeof(Reference))) {
    return std::nullopt;
  }
  try {
    storage_.resize(size + count, value);
  } catch (const std::bad_alloc&) {
    return std::nullopt;
  }
  store.budget().charge(count * sizeof(Reference));
  elements = storage_.data();
  return std::exchange(size, storage_.size());
}

}  // namespace backstop::rt
