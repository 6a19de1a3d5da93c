#include "runtime/store/store.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <forward_list>
#include <mutex>
#include <utility>

#include "runtime/store/instance_state.h"
#include "runtime/store/marker.h"
#include "runtime/store/owned_entities.h"
#include "runtime/store/slot_stack.h"

namespace backstop::rt {
namespace {

// More than any thread's stack, and little enough to reserve.
constexpr uint64_t largest_max_stack = uint64_t{4} << 30;

// The records of the host's entities count against the budget beyond this many bytes. So a limit
// that fits a guest's memory exactly still leaves room for its imports.
constexpr uint64_t free_record_bytes = uint64_t{1} << 20;
// A list's node, a handle to the type, and what the allocator adds.
constexpr uint64_t record_overhead = 128;

uint64_t effective_max_stack(std::optional<uint64_t> requested) {
  return std::min(requested.value_or(StoreOptions::default_max_stack), largest_max_stack);
}

}  // namespace

struct Store::Entities {
  struct HostFunction {
    FunctionInstance function;
    std::shared_ptr<void> closure;
  };

  struct HostGlobal {
    GlobalInstance global;
    alignas(Instance) std::array<Slot, max_slots_per_value> value;
  };

  explicit Entities(uint64_t max_stack)
      : slots({.least = max_stack,
               .wanted = slot_bytes_for(max_stack),
               .contents = Reservation::Contents::used_slots}) {
    if (slots.committed() == 0 && !slots.commit_all()) {
      throw ResourceError{"the system refused the memory for the interpreter's stack"};
    }
  }

  Entities(const Entities&) = delete;
  Entities& operator=(const Entities&) = delete;

  // As on a native stack, valid code writes each slot before it reads it. So the next store can
  // have the first pages as they are.
  ~Entities() {
    if (slots.shed_from(Reservation::alignment)) {
      slots.hand_on(Reservation::Contents::used_slots, slots.size());
    }
  }

  // Keeps alive the type that `type` refers to, whose module may belong to no instance here.
  void retain_type(ValueType type) {
    if (type.is_reference() && !type.heap_type().is_abstract()) {
      types.push_back(retain(type.heap_type().defined()));
    }
  }

  Reservation slots;
  std::vector<TypeHandle> types;
  std::forward_list<InstanceState> instances;
  std::forward_list<std::shared_ptr<OwnedMemory>> memories;
  std::forward_list<OwnedTable> tables;
  std::forward_list<HostGlobal> globals;
  std::forward_list<TagInstance> tags;
  std::forward_list<HostFunction> functions;
  ScratchRecords scratch;
};

Store::Store(StoreOptions options)
    : context_{.store = this,
               .stack = {.max_size = effective_max_stack(options.max_stack)},
               .transfer = {}},
      options_(std::move(options)),
      budget_(options_.shared_limit ? options_.shared_limit
                                    : std::make_shared<MemoryLimit>(options_.max_memory)),
      heap_(*this),
      entities_(std::make_unique<Entities>(context_.stack.max_size)) {
  context_.scratch = &entities_->scratch.first_in_ring();
  context_.wide_scratch = &entities_->scratch.wide();
  context_.stack.slot_base = reinterpret_cast<Slot*>(entities_->slots.base());
  context_.stack.slot_top = context_.stack.slot_base;
  const uint64_t slot_bytes =
      std::min(entities_->slots.size(), context_.stack.max_size * slot_bytes_per_stack_byte);
  context_.stack.slot_end = reinterpret_cast<Slot*>(entities_->slots.base() + slot_bytes);
}

Store::~Store() {
  // The host's destructors run while everything that they could look at is still there.
  heap_.destroy_host_values();
  for (Entities::HostFunction& function : entities_->functions) {
    function.closure.reset();
  }
}

uint64_t Store::max_stack() const {
  return effective_max_stack(options_.max_stack);
}

ScratchRecords& Store::scratch_records() {
  return entities_->scratch;
}

template <typename Change>
void Store::change_limit(const Change& change) noexcept {
  const std::scoped_lock lock{limit_lock_};
  change();
  const bool is_interrupted = wants_interruption_ || context_.stack.is_cancelled;
  context_.has_interruption.store(is_interrupted, std::memory_order_relaxed);
  context_.stack_limit.store(
      is_interrupted || wants_pause_ ? Context::stop_limit : context_.stack.limit,
      std::memory_order_release);
}

void Store::interrupt() {
  change_limit([this] { wants_interruption_ = true; });
  parker_->wake();
}

void Store::cancel_interrupt() {
  change_limit([this] { wants_interruption_ = false; });
}

void Store::request_pause() {
  change_limit([this] { wants_pause_ = true; });
}

bool Store::take_pause_request() noexcept {
  bool was_wanted = false;
  change_limit([&] { was_wanted = std::exchange(wants_pause_, false); });
  return was_wanted;
}

void Store::set_stack_limit(uintptr_t limit) noexcept {
  change_limit([&] { context_.stack.limit = limit; });
}

void Store::exchange_stack(Stack& other) noexcept {
  change_limit([&] { std::swap(context_.stack, other); });
}

void Store::charge_for_record(uint64_t bytes) {
  bytes += record_overhead;
  if (record_bytes_ >= free_record_bytes && !try_charge(bytes)) {
    throw ResourceError{fmt::format(
        "the memory limit of {} bytes leaves no room for another host function, tag, global, "
        "table or memory; each lasts as long as its store",
        budget_.limit())};
  }
  record_bytes_ += bytes;
}

FunctionInstance& Store::add_host_function(TypeHandle type, Invoker invoke,
                                           std::shared_ptr<void> closure, uint64_t closure_size) {
  charge_for_record(sizeof(Entities::HostFunction) + closure_size);
  FunctionInstance function{};
  function.header.type = entities_->types.emplace_back(std::move(type)).get();
  function.invoke = invoke;
  function.data = closure.get();
  return entities_->functions.emplace_front(Entities::HostFunction{function, std::move(closure)})
      .function;
}

const TagInstance& Store::add_tag(TypeHandle type) {
  charge_for_record(sizeof(TagInstance));
  const TagInstance tag{entities_->types.emplace_back(std::move(type)).get()};
  return entities_->tags.emplace_front(tag);
}

GlobalInstance& Store::add_global(const GlobalType& type, std::span<const Slot> value) {
  charge_for_record(sizeof(Entities::HostGlobal));
  entities_->retain_type(type.type);
  Entities::HostGlobal& added = entities_->globals.emplace_front();
  std::copy_n(value.begin(), slot_count(type.type.representation()), added.value.begin());
  added.global = {added.value.data(), type};
  return added.global;
}

// For an entity that may be refused itself, and must then cost nothing.
template <typename Make>
auto& Store::add_record(uint64_t size, Make make) {
  const uint64_t recorded = record_bytes_;
  charge_for_record(size);
  const uint64_t charged = recorded < free_record_bytes ? 0 : record_bytes_ - recorded;
  try {
    return make();
  } catch (...) {
    budget_.refund(charged);
    record_bytes_ = recorded;
    throw;
  }
}

MemoryInstance& Store::add_memory(const MemoryType& type, const MemoryImage* image) {
  return add_record(sizeof(OwnedMemory), [&]() -> OwnedMemory& {
    heap_.make_room(OwnedMemory::first_pages(type, image) * page_size);
    return *entities_->memories.emplace_front(std::make_shared<OwnedMemory>(
        type, budget_.shared_limit(), options_.guards_memories, image));
  });
}

void Store::retain_type(const TypeHandle& type) {
  if (std::ranges::count(entities_->types, type) == 0) {
    entities_->types.push_back(type);
  }
}

void Store::attach(OwnedMemory& memory) {
  std::shared_ptr<OwnedMemory> shared = memory.shared_from_this();
  if (std::ranges::count(entities_->memories, shared) == 0) {
    entities_->memories.push_front(std::move(shared));
  }
}

TableInstance& Store::add_table(const TableType& type, Reference initial) {
  entities_->retain_type(type.element_type);
  return add_record(sizeof(OwnedTable), [&]() -> OwnedTable& {
    return entities_->tables.emplace_front(*this, type, initial);
  });
}

std::optional<uint64_t> Store::grow(MemoryInstance& memory, uint64_t pages) noexcept {
  OwnedMemory& owned = OwnedMemory::of(memory);
  if (owned.may_grow(pages)) {
    heap_.make_room(pages * page_size);
  }
  return owned.grow(pages);
}

std::optional<uint64_t> Store::grow(TableInstance& table, uint64_t count,
                                    Reference value) noexcept {
  return static_cast<OwnedTable&>(table).grow(*this, count, value);
}

Instance& Store::add_instance(std::shared_ptr<Executable> executable) {
  const Site first_site{uint64_t{instances_.size()} << site_offset_bits};
  InstanceState& state =
      entities_->instances.emplace_front(context_, first_site, std::move(executable));
  return *instances_.emplace_back(state.instance);
}

const MemoryInstance* Store::memory_around(const void* address) const noexcept {
  const auto found = std::ranges::find_if(
      entities_->memories, [&](const auto& memory) { return memory->reserves(address); });
  return found == entities_->memories.end() ? nullptr : found->get();
}

void Store::mark_entities(Marker& marker) const {
  for (const InstanceState& instance : entities_->instances) {
    instance.mark(marker);
  }
  for (const OwnedTable& table : entities_->tables) {
    marker.add_work(sizeof table);
    if (is_traced(table.type.element_type)) {
      marker.mark({table.elements, table.size});
    }
  }
  for (const Entities::HostGlobal& host : entities_->globals) {
    marker.add_work(sizeof host);
    if (is_traced(host.global.type.type)) {
      marker.mark(Reference{host.value.front()});
    }
  }
}

}  // namespace backstop::rt
