// Tags and exceptions.
#include <backstop/exception.h>
#include <backstop/tag.h>

#include <fmt/format.h>

#include "api/boundary.h"
#include "api/internal.h"
#include "api/marshal.h"
#include "api/remains.h"
#include "api/type_conversion.h"
#include "runtime/unwind/frame_walker.h"
#include "runtime/unwind/propagation.h"

namespace backstop {
namespace {

using detail::Access;
using detail::open;

Ref box_pending(detail::StoreState& state) {
  const rt::Exception* box = rt::box_pending(state.context());
  if (box == nullptr) {
    throw ResourceError{"the store has no room for an exception"};
  }
  return read_ref(state, rt::reference_to(box));
}

// Null for an exception that is not in the heap. The store must be alive.
const rt::Exception* box_of(const Exception& exception) {
  return rt::pointer_from<rt::Exception>(rt::Reference{Access::word(Access::box(exception))});
}

const detail::Slot* payload_of(const Exception& exception) {
  const rt::Exception* box = box_of(exception);
  return box == nullptr ? Access::inline_payload(exception).data() : box->payload();
}

}  // namespace

AnyTag::AnyTag(Store& store, const TagType& type) {
  detail::StoreState& state = detail::state_of(store);
  const detail::Turn turn{state.id()};
  *this = state.wrap<AnyTag>(detail::acquire([&] {
    return &state.runtime().add_tag(detail::to_runtime(FuncType{type.params, {}}));
  }));
}

TagType AnyTag::type() const {
  return {detail::to_public(internal::runtime_of(*this).type->params)};
}

void AnyTag::require_type(const TagType& expected) const {
  if (type() != expected) {
    throw UsageError{
        fmt::format("the tag has the type {}, not {}", to_string(type()), to_string(expected))};
  }
}

Exception AnyTag::make_exception(std::span<const Value> payload) const {
  const auto [state, tag] = open<const rt::TagInstance>(handle_);
  const detail::Turn turn{state.id()};
  write_values(state, tag.type->params, payload, rt::begin_throw(state.context(), tag),
               "payload value");
  return Access::make_exception(handle_, box_pending(state));
}

const char* Exception::what() const noexcept {
  return "uncaught exception";
}

AnyTag Exception::tag() const {
  return Access::make<AnyTag>(tag_);
}

std::vector<Value> Exception::payload() const {
  const auto [state, tag] = open<const rt::TagInstance>(tag_);
  return read_values(state, tag.type->params, payload_of(*this));
}

const detail::Slot* Exception::payload_if(const AnyTag& tag) const {
  state_of(tag_.store).require_own(Access::handle(tag).store, "tag");
  return Access::handle(tag) == tag_ ? payload_of(*this) : nullptr;
}

Backtrace Exception::backtrace() const {
  if (!tag_.store.alive()) {
    const detail::Remains* remains = detail::remains_of(*this);
    return remains == nullptr ? Backtrace{} : remains->backtrace;
  }
  const detail::Turn turn{tag_.store};
  const rt::Context& context = state_of(tag_.store).context();
  const rt::Exception* box = box_of(*this);
  return box == nullptr ? Backtrace{} : detail::to_public(rt::trail_backtrace(context, *box));
}

Ref::Ref(const Exception& exception) : Ref(Access::box(exception)) {
  if (is_null()) {
    detail::StoreState& state = state_of(Access::tag(exception).store);
    const detail::Turn turn{state.id()};
    make_pending(state, exception);
    *this = box_pending(state);
  }
}

const rt::TagInstance& internal::runtime_of(const AnyTag& tag) {
  return open<const rt::TagInstance>(Access::handle(tag)).object;
}

}  // namespace backstop
