#include "api/internal.h"
#include "api/store_state.h"

namespace backstop::internal {

Account::Account(const Store& store) : store_(detail::Access::id(store)) {}

bool Account::try_charge(uint64_t bytes) const {
  if (!store_.alive()) {
    return true;
  }
  rt::Budget& budget = state_of(store_).runtime().budget();
  const bool has_room = budget.has_room(bytes);
  if (has_room) {
    budget.charge(bytes);
  }
  return has_room;
}

void Account::refund(uint64_t bytes) const {
  if (store_.alive()) {
    state_of(store_).runtime().budget().refund(bytes);
  }
}

uint64_t Account::room() const {
  if (!store_.alive()) {
    return 0;
  }
  const rt::Budget& budget = state_of(store_).runtime().budget();
  return budget.limit() - budget.used();
}

}  // namespace backstop::internal
