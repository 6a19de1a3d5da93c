#include "runtime/store/heap.h"

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "runtime/store/block_space.h"
#include "runtime/store/marker.h"
#include "runtime/store/store.h"

namespace backstop::rt {
namespace {

// Free blocks up to this size keep their pages, so that a steady program takes no page faults.
constexpr uint64_t least_spare = uint64_t{4} << 20;
// What a host value is taken to own outside the heap, so that making many brings on a collection.
constexpr uint64_t host_value_weight = 256;

// Never destroyed: other threads may run guests while the process exits.
const DefinedType& make_built_in_type(TypeKind kind) {
  auto* const type = new DefinedType;
  type->kind = kind;
  return *type;
}

// Large objects come as zeros, and three stores cover all but the header of the smallest.
void zero_contents(void* object, uint64_t size) {
  constexpr uint64_t few_bytes = 4 * sizeof(Slot);
  auto* const words = static_cast<Slot*>(object);
  if (size <= few_bytes) {
    const uint64_t last = (std::max<uint64_t>(size, size_classes::smallest) - 1) / sizeof(Slot);
    words[1] = 0;
    words[last - 1] = 0;
    words[last] = 0;
  } else if (size <= size_classes::largest) {
    std::memset(object, 0, size);
  }
}

// For a few words this is quicker than the call or string instruction that a compiler would make.
template <typename Word>
void copy_words(const volatile Word* from, uint64_t count, Word* to) {
  for (uint64_t index = 0; index < count; ++index) {
    to[index] = from[index];
  }
}

// False while a host function works on another thread or fiber. Collection must then wait.
bool can_scan(const Stack& stack, const void* position) {
  return !stack.is_running() || stack.contains(reinterpret_cast<uintptr_t>(position));
}

bool can_scan(Store& store) {
  return can_scan(store.context().stack, __builtin_frame_address(0)) &&
         std::ranges::all_of(store.parked_stacks(), [](const ParkedStack& parked) {
           return can_scan(parked.stack, parked.position);
         });
}

}  // namespace

const DefinedType& exception_type() {
  static const DefinedType& type = make_built_in_type(TypeKind::exception);
  return type;
}

const DefinedType& host_value_type() {
  static const DefinedType& type = make_built_in_type(TypeKind::host_value);
  return type;
}

Heap::Heap(Store& store) : store_(store), context_(store.context()) {}

Heap::~Heap() = default;

inline void* Heap::allocate(uint64_t size) noexcept {
  if (size <= size_classes::largest) [[likely]] {
    const size_classes::SizeClass size_class = size_classes::of(size);
    Run& run = context_.runs[size_class.index];
    if (run.next != run.end) [[likely]] {
      return std::exchange(run.next, run.next + size_class.cell_size);
    }
  }
  return allocate_slowly(size);
}

Object* Heap::new_struct(const DefinedType& type) noexcept {
  void* const cell = allocate(type.object_size);
  if (cell == nullptr) {
    return nullptr;
  }
  zero_contents(cell, type.object_size);
  return new (cell) Object{&type};
}

Array* Heap::new_array(const DefinedType& type, uint32_t length) noexcept {
  const uint64_t size = type.object_size + uint64_t{length} * type.fields.front().size;
  void* const cell = allocate(size);
  if (cell == nullptr) {
    return nullptr;
  }
  zero_contents(cell, size);
  return new (cell) Array{{&type}, length};
}

Exception* Heap::box(const Exception& exception) noexcept {
  const uint32_t payload_slots = exception.tag->type->param_slots;
  void* const cell = allocate(sizeof(Exception) + payload_slots * sizeof(Slot));
  if (cell == nullptr) {
    return nullptr;
  }
  Exception* const box = begin_box(cell, exception);
  copy_words(exception.payload(), payload_slots, box->payload());
  return box;
}

HostValue* Heap::new_host_value(std::any value) {
  policy_.note_external(host_value_weight);
  void* const cell = allocate(sizeof(HostValue));
  if (cell == nullptr) {
    return nullptr;
  }
  auto* const object = new (cell) HostValue{{&host_value_type()}, {}};
  host_values_.push_back(object);
  object->value = std::move(value);
  return object;
}

Root Heap::root(Reference reference) {
  if (roots_.size() == roots_.capacity()) {
    drop_expired_roots();
    roots_.reserve(2 * roots_.size());
  }
  auto root = std::make_shared<RootCell>(RootCell{reference, nullptr});
  roots_.push_back(root);
  return root;
}

std::vector<Root> Heap::live_roots() const {
  std::vector<Root> live;
  for (const std::weak_ptr<RootCell>& root : roots_) {
    if (Root held = root.lock()) {
      live.push_back(std::move(held));
    }
  }
  return live;
}

void Heap::drop_expired_roots() {
  std::erase_if(roots_, [](const std::weak_ptr<RootCell>& root) { return root.expired(); });
}

void* Heap::allocate_slowly(uint64_t size) noexcept {
  try {
    if (space_ == nullptr) {
      space_ = std::make_unique<BlockSpace>(context_, store_.budget());
    }
    if (store_.options().collect_at_every_allocation) {
      // The first shows a write that was not noted, and the second a root that was missed.
      mark_and_sweep(Scope::young);
    } else if (!policy_.is_full_due()) {
      if (policy_.is_due()) {
        mark_and_sweep(Scope::young);
      }
      if (void* const cell = claim(size)) {
        return cell;
      }
    }
    mark_and_sweep(Scope::full);
    return claim(size);
  } catch (const std::bad_alloc&) {
    return nullptr;
  } catch (const ResourceError&) {
    return nullptr;
  }
}

void* Heap::claim(uint64_t size) {
  if (size > size_classes::largest) {
    policy_.note_claimed(std::max<uint64_t>(size, BlockSpace::block_size));
    return space_->claim_large(size);
  }
  const size_classes::SizeClass size_class = size_classes::of(size);
  const Run run = space_->claim_run(size_class);
  if (run.next == run.end) {
    return nullptr;
  }
  policy_.note_claimed(static_cast<uint64_t>(run.end - run.next));
  const Run rest{run.next + size_class.cell_size, run.end};
  if (store_.options().collect_at_every_allocation) {
    space_->unclaim(rest);
  } else {
    context_.runs[size_class.index] = rest;
  }
  return run.next;
}

void Heap::collect() {
  if (space_ != nullptr) {
    mark_and_sweep(context_.stack.is_running() ? Scope::full : Scope::idle);
    space_->trim(0);
  }
  destroy_retired_host_values();
}

bool Heap::make_room(uint64_t bytes) noexcept {
  const Budget& budget = store_.budget();
  if (!budget.has_room(bytes) && bytes <= budget.limit() && space_ != nullptr) {
    try {
      mark_and_sweep(Scope::full);
      space_->trim(0);
    } catch (const std::bad_alloc&) {
      return false;
    }
  }
  return budget.has_room(bytes);
}

void Heap::mark_and_sweep(Scope scope) {
  if (!can_scan(store_)) {
    return;
  }
  for (Run& run : context_.runs) {
    space_->unclaim(std::exchange(run, {}));
  }
  if (scope != Scope::young) {
    space_->clear_marks();
  }
  Marker marker{*space_};
  try {
    mark_roots(marker, scope);
    marker.finish();
    retire_unmarked_host_values();
  } catch (const std::bad_alloc&) {
    space_->clear_marks();
    throw;
  }
  // The last exception is no root while the store is idle, but reports of traps look at it.
  if (context_.pending != nullptr && context_.pending->is_box() &&
      !space_->is_marked(context_.pending)) {
    context_.pending = nullptr;
  }
  store_.scratch_records().forget_unmarked_boxes(*space_);
  if (store_.options().collect_at_every_allocation) {
    space_->poison_unmarked();
  }
  live_bytes_ = space_->sweep();
  ++collections_;
  policy_.note_collection({.was_full = scope != Scope::young,
                           .surviving = live_bytes_,
                           .roots = marker.root_bytes(),
                           .table = space_->table_bytes()});
  if (scope != Scope::young) {
    space_->trim(std::max(least_spare, 2 * policy_.full_allowance()));
  }
}

void Heap::mark_roots(Marker& marker, Scope scope) {
  if (scope == Scope::young) {
    marker.scan_written_cards();
  }
  marker.add_work(host_values_.size() * sizeof(Reference));
  if (scope != Scope::idle) {
    marker.scan_execution_state(context_);
  }
  for (const ParkedStack& parked : store_.parked_stacks()) {
    marker.scan(parked);
  }
  store_.mark_entities(marker);
  drop_expired_roots();
  for (const std::weak_ptr<RootCell>& root : roots_) {
    if (const Root held = root.lock()) {
      marker.mark(held->reference);
    }
  }
}

void Heap::retire_unmarked_host_values() {
  const auto unmarked =
      std::partition(host_values_.begin(), host_values_.end(),
                     [&](const HostValue* object) { return space_->is_marked(object); });
  for (HostValue* object : std::span{unmarked, host_values_.end()}) {
    retired_values_.push_back(std::move(object->value));
  }
  host_values_.erase(unmarked, host_values_.end());
}

void Heap::destroy_retired_host_values() {
  // A destructor may use or destroy the heap, so the list is taken out first.
  const std::vector<std::any> retired = std::exchange(retired_values_, {});
}

void Heap::destroy_host_values() {
  while (!host_values_.empty() || !retired_values_.empty()) {
    for (HostValue* object : std::exchange(host_values_, {})) {
      retired_values_.push_back(std::move(object->value));
    }
    destroy_retired_host_values();
  }
}

}  // namespace backstop::rt
