#include <backstop/global.h>

#include <array>
#include <optional>

#include "api/marshal.h"
#include "api/store_state.h"
#include "api/type_conversion.h"

namespace backstop {

using detail::open;

namespace {

// Another thread may watch or set a number while the guest runs, as it may the bytes of a memory.
std::optional<detail::Turn> turn_for(const detail::StoreState& state,
                                     const rt::GlobalInstance& global) {
  if (!global.type.type.is_reference()) {
    return std::nullopt;
  }
  return std::optional<detail::Turn>{std::in_place, state.id()};
}

}  // namespace

Global::Global(Store& store, const GlobalType& type, const Value& initial) {
  detail::StoreState& state = detail::state_of(store);
  const detail::Turn turn{state.id()};
  const rt::ValueType value_type = detail::to_runtime(type.value);
  std::array<rt::Slot, rt::max_slots_per_value> slots{};
  write_value(state, value_type, initial, slots.data());
  const auto value = std::span{slots}.first(rt::slot_count(value_type.representation()));
  *this = state.wrap<Global>(detail::acquire([&] {
    return &state.runtime().add_global({value_type, type.is_mutable}, value);
  }));
}

GlobalType Global::type() const {
  return detail::to_public(open<rt::GlobalInstance>(handle_).object.type);
}

Value Global::get() const {
  const auto [state, global] = open<rt::GlobalInstance>(handle_);
  const auto turn = turn_for(state, global);
  return read_value(state, global.type.type, global.value);
}

void Global::set(const Value& value) const {
  const auto [state, global] = open<rt::GlobalInstance>(handle_);
  if (!global.type.is_mutable) {
    throw UsageError{"the global is immutable"};
  }
  const auto turn = turn_for(state, global);
  write_value(state, global.type.type, value, global.value);
}

}  // namespace backstop
