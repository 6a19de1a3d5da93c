// Moves values whose types are known only at run time into and out of slots. Nothing here
// allocates in the store's heap, so slots stay valid throughout.
#pragma once

#include <backstop/value.h>

#include <span>
#include <string_view>
#include <vector>

#include "api/store_state.h"
#include "runtime/module/types.h"

namespace backstop::detail {

Ref read_ref(StoreState& state, rt::Reference reference);
Value read_value(StoreState& state, rt::ValueType type, const Slot* slots);
std::vector<Value> read_values(StoreState& state, std::span<const rt::ValueType> types,
                               const Slot* slots);

// These throw UsageError for a value of another type or store. `what` is the noun for the message.
rt::Reference checked_reference(const StoreState& state, rt::ValueType type, const Ref& ref);
void write_value(const StoreState& state, rt::ValueType type, const Value& value, Slot* slots);
void write_values(const StoreState& state, std::span<const rt::ValueType> types,
                  std::span<const Value> values, Slot* slots, std::string_view what);

// These two throw UsageError for another kind of reference.
void require_kind(const Ref& ref, RefKind expected);

template <typename Object>
Opened<Object> open_as(const Ref& ref, RefKind expected) {
  require_kind(ref, expected);
  return open<Object>(
      {Access::store(ref), rt::pointer_from<Object>(rt::Reference{Access::word(ref)})});
}

std::string_view name_of(RefKind kind);
std::string name_of(ValueKind kind);

}  // namespace backstop::detail
