#include <backstop/caller.h>

#include <backstop/binding.h>

#include "api/store_state.h"
#include "api/type_conversion.h"
#include "runtime/unwind/frame_walker.h"

namespace backstop {

Store& Caller::store() const {
  return state_of(instance_.store).owner();
}

Instance Caller::instance() const {
  if (!has_instance()) {
    throw UsageError{"this host function was called by the host, not by an instance"};
  }
  return detail::Access::make<Instance>(instance_);
}

Memory Caller::memory() const {
  const detail::StoreState& state = state_of(instance_.store);
  const auto* instance = static_cast<const rt::Instance*>(instance_.object);
  if (instance == nullptr || instance->module->memories.empty()) {
    throw Trap{"the host function needs a memory, and its caller has none"};
  }
  return state.wrap<Memory>(&instance->memory(rt::MemoryIndex{0}));
}

Backtrace Caller::backtrace() const {
  detail::StoreState& state = state_of(instance_.store);
  const detail::Turn turn{state.id()};
  return detail::to_public(rt::live_backtrace(state.context()));
}

// This takes no turn: while a call is running, no other thread can begin or end one.
StackMark::StackMark(const Caller& caller)
    : caller_(&caller), frames_(state_of(caller.instance_.store).context().stack.activation) {}

Backtrace StackMark::frames_since(const StackMark* outer, uint64_t most) const {
  detail::StoreState& state = state_of(caller_->instance_.store);
  const detail::Turn turn{state.id()};
  const auto activation_of = [](const StackMark* mark) {
    return mark == nullptr ? nullptr : static_cast<const rt::Activation*>(mark->frames_);
  };
  return detail::to_public(
      rt::backtrace_between(state.context(), activation_of(this), activation_of(outer), most));
}

}  // namespace backstop
