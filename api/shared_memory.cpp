#include <backstop/shared_memory.h>

#include "api/engine_state.h"
#include "api/store_state.h"
#include "api/type_conversion.h"
#include "runtime/store/owned_entities.h"

namespace backstop {
namespace {

rt::OwnedMemory& memory_in(const std::shared_ptr<void>& owner) {
  return *static_cast<rt::OwnedMemory*>(owner.get());
}

std::shared_ptr<rt::OwnedMemory> make_shared_memory(const Engine& engine, MemoryType type) {
  type.is_shared = true;
  return detail::acquire([&] {
    return std::make_shared<rt::OwnedMemory>(
        detail::to_runtime(type), std::make_shared<rt::MemoryLimit>(rt::MemoryLimit::unlimited),
        detail::Access::state(engine)->wants_guards());
  });
}

std::shared_ptr<rt::OwnedMemory> owner_of(const Memory& handle) {
  rt::MemoryInstance& memory =
      detail::open<rt::MemoryInstance>(detail::Access::handle(handle)).object;
  if (!memory.type.is_shared) {
    throw UsageError{to_string(handle.type()) + " is not shared"};
  }
  return rt::OwnedMemory::of(memory).shared_from_this();
}

}  // namespace

SharedMemory::SharedMemory(const Engine& engine, const MemoryType& type)
    : memory_(make_shared_memory(engine, type)) {}

SharedMemory::SharedMemory(const Memory& memory) : memory_(owner_of(memory)) {}

Memory SharedMemory::in(Store& store) const {
  detail::StoreState& state = detail::state_of(store);
  const detail::Turn turn{state.id()};
  state.runtime().attach(memory_in(memory_));
  return state.wrap<Memory>(static_cast<rt::MemoryInstance*>(&memory_in(memory_)));
}

MemoryType SharedMemory::type() const {
  MemoryType type = detail::to_public(memory_in(memory_).type);
  type.min = bytes().size() / page_size;
  return type;
}

std::span<uint8_t> SharedMemory::bytes() const {
  return {memory_in(memory_).base, memory_in(memory_).size.load()};
}

std::optional<uint64_t> SharedMemory::grow(uint64_t pages) const {
  return memory_in(memory_).grow(pages);
}

uint32_t SharedMemory::notify(uint64_t address, uint32_t count) const {
  return memory_in(memory_).waiters().notify(address, count);
}

}  // namespace backstop
