#include "runtime/store/owned_entities.h"

#include <fmt/core.h>

#include <algorithm>
#include <new>
#include <string_view>
#include <utility>

#include "runtime/store/sanitizer_interface.h"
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

OwnedMemory::OwnedMemory(const MemoryType& memory_type, std::shared_ptr<MemoryLimit> limit,
                         bool wants_guard, const MemoryImage* image)
    : MemoryInstance{nullptr, 0, memory_type}, budget_(std::move(limit)) {
  const uint64_t pages = first_pages(type, image);
  const uint64_t most = max_size(type.pages, supported_pages(type));
  const uint64_t reachable = std::min(most, budget_.limit() / page_size);
  if (pages <= reachable) {
    wants_guard &= type.address_type == i32_type;
    storage_.emplace(
        Reservation::Request{
            .least = pages * page_size,
            .wanted = reachable * page_size,
            .ideal = wants_guard ? std::optional{MemoryStorage::guarded_size} : std::nullopt,
            .is_chosen = budget_.limit() <= Reservation::process_limit() && reachable < most},
        image);
    base = storage_->base();
    is_guarded = storage_->is_guarded();
  }
  if (!storage_ || !grow(pages)) {
    refuse({"memory", "pages", page_size, pages, most}, budget_);
  }
  if (type.is_shared) {
    waiters_ = std::make_unique<WaitQueue>();
    if (AnnotateBenignRaceSized != nullptr) {
      AnnotateBenignRaceSized(__FILE__, __LINE__, base, reachable * page_size, "the guest's own");
    }
  }
}

bool OwnedMemory::may_grow(uint64_t pages) const {
  return pages <= max_size(type.pages, supported_pages(type)) - size / page_size;
}

std::optional<uint64_t> OwnedMemory::grow(uint64_t pages) noexcept {
  const std::scoped_lock lock{growth_mutex_};
  const uint64_t bytes = pages * page_size;
  if (!may_grow(pages) || !budget_.try_charge(bytes)) {
    return std::nullopt;
  }
  if (!storage_->grow(bytes)) {
    budget_.refund(bytes);
    return std::nullopt;
  }
  return size.exchange(storage_->size()) / page_size;
}

OwnedTable::OwnedTable(Store& store, const TableType& table_type, Reference initial)
    : TableInstance{nullptr, 0, table_type} {
  if (!grow(store, type.size.minimum, initial)) {
    const uint64_t most = max_size(type.size, limits::table_elements);
    refuse({"table", "elements", sizeof(Reference), type.size.minimum, most}, store.budget());
  }
}

std::optional<uint64_t> OwnedTable::grow(Store& store, uint64_t count, Reference value) noexcept {
  const uint64_t bytes = count * sizeof(Reference);
  if (count > max_size(type.size, limits::table_elements) - size || !store.try_charge(bytes)) {
    return std::nullopt;
  }
  try {
    storage_.resize(size + count, value);
  } catch (const std::bad_alloc&) {
    store.budget().refund(bytes);
    return std::nullopt;
  }
  elements = storage_.data();
  return std::exchange(size, storage_.size());
}

}  // namespace backstop::rt
