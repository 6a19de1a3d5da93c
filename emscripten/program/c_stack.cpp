#include "emscripten/program/c_stack.h"

#include "emscripten/program/guest.h"
#include "emscripten/program/stack_pointer.h"

namespace backstop::emscripten {
namespace {

Global required_stack_pointer(const Instance& instance) {
  const std::optional<Global> pointer = stack_pointer_of(instance);
  if (!pointer) {
    throw LinkError{"the module does not show which global is its stack pointer"};
  }
  return *pointer;
}

}  // namespace

std::optional<Func> find_stack_allocator(const Instance& instance) {
  return find_function(instance, {"_emscripten_stack_alloc", "stackAlloc"}, "pp");
}

std::optional<Global> stack_pointer_of(const Instance& instance) {
  const std::optional<rt::GlobalIndex> index = find_stack_pointer(module_of(instance));
  if (!index) {
    return std::nullopt;
  }
  return handle_of<Global>(instance, &internal::runtime_of(instance).global(*index));
}

void arm_stack_checks(const Instance& instance) {
  const auto set_limits = find_function(instance, {"__set_stack_limits"}, "vpp");
  const auto base = find_function(instance, {"emscripten_stack_get_base"}, "p");
  const auto end = find_function(instance, {"emscripten_stack_get_end"}, "p");
  if (set_limits && base && end) {
    set_limits->call({base->call().front(), end->call().front()});
  }
}

void move_stack(const Instance& instance, uint64_t high, uint64_t low) {
  const GuestMemory memory = memory_of(instance);
  required_stack_pointer(instance).set(memory.to_value(high));
  if (const auto set_limits = find_function(instance, {"emscripten_stack_set_limits"}, "vpp")) {
    set_limits->call({memory.to_value(high), memory.to_value(low)});
  }
  arm_stack_checks(instance);
}

StackSpace::StackSpace(const Instance& instance, uint64_t size)
    : instance_(instance),
      pointer_(required_stack_pointer(instance)),
      top_(pointer_.get()),
      address_((memory_of(instance).from_value(top_) - size) & ~(stack_alignment - 1)) {
  pointer_.set(memory_of(instance).to_value(address_));
}

StackSpace::~StackSpace() {
  if (internal::is_alive(instance_)) {
    static_cast<void>(attempt([this] { pointer_.set(top_); }));
  }
}

}  // namespace backstop::emscripten
