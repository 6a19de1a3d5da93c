#include <backstop/store.h>

#include "api/internal.h"
#include "api/store_state.h"

namespace backstop {

using detail::state_of;

Store::Store(const Engine& engine, const StoreLimits& limits)
    : id_(detail::StoreState::create(*this, engine, limits, nullptr)) {}

Store::Store(const Engine& engine, const StoreLimits& limits, detail::ThreadGroup& group)
    : id_(detail::StoreState::create(*this, engine, limits, &group)) {}

Store::~Store() {
  id_.anchor->state->abandon();
}

const Engine& Store::engine() const {
  return state_of(id_).engine();
}

Interrupter Store::interrupter() const {
  return detail::Access::make<Interrupter>(state_of(id_).interruption());
}

bool Store::interrupted() const {
  return state_of(id_).runtime().is_interrupted();
}

int Store::interrupt_descriptor() const {
  return state_of(id_).interruption()->descriptor();
}

void Store::collect_garbage() {
  detail::StoreState& state = state_of(id_);
  const detail::Turn turn{state.id()};
  state.runtime().heap().collect();
}

std::shared_ptr<rt::MemoryLimit> internal::memory_limit_of(const Store& store) {
  return state_of(store).runtime().budget().shared_limit();
}

Extern internal::wrap(Store& store, const rt::External& entity) {
  return state_of(store).wrap(entity);
}

}  // namespace backstop
