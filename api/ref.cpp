#include <backstop/value.h>

#include <fmt/format.h>

#include <utility>

#include "api/marshal.h"
#include "api/store_state.h"

namespace backstop {

using detail::Access;
using detail::open_as;
using detail::require_kind;

void detail::require_kind(const Ref& ref, RefKind expected) {
  if (ref.kind() != expected) {
    throw UsageError{fmt::format("expected {}, but the reference is {}", name_of(expected),
                                 name_of(ref.kind()))};
  }
}

Ref::Ref(const Func& func)
    : store_(Access::handle(func).store),
      word_(raw(rt::reference_to(Access::handle(func).object))),
      kind_(RefKind::func) {}

Ref Ref::host(Store& store, std::any value) {
  const detail::StoreId id = Access::id(store);
  const detail::Turn turn{detail::state_of(id).id()};
  detail::state_of(id).runtime().heap().destroy_retired_host_values();
  // One of them may have taken the store with it.
  detail::StoreState& state = detail::state_of(id);
  const rt::HostValue* object = state.runtime().heap().new_host_value(std::move(value));
  if (object == nullptr) {
    throw ResourceError{"the store has no room for a host value"};
  }
  return read_ref(state, rt::reference_to(object));
}

Ref Ref::i31(int32_t value) {
  return Access::make_ref(RefKind::i31, {}, raw(rt::make_i31(value)), nullptr);
}

Func Ref::as_func() const {
  const auto [state, function] = open_as<rt::FunctionInstance>(*this, RefKind::func);
  return state.wrap<Func>(&function);
}

Exception Ref::as_exception() const {
  const auto [state, box] = open_as<rt::Exception>(*this, RefKind::exception);
  return Access::make_exception(Access::handle(state.wrap<AnyTag>(box.tag)), *this);
}

std::any& Ref::as_host() const {
  return open_as<rt::HostValue>(*this, RefKind::host).object.value;
}

int32_t Ref::as_i31() const {
  require_kind(*this, RefKind::i31);
  return rt::i31_signed(rt::Reference{word_});
}

}  // namespace backstop
