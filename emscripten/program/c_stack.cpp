#include "emscripten/program/c_stack.h"

#include <algorithm>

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

// Emscripten's values, which programs may look for.
constexpr uint64_t stack_cookie = 0x89BACDFE'02135467;
constexpr uint32_t null_cookie = 0x63736D65;

std::optional<uint64_t> exported_address(const Instance& instance, std::string_view getter) {
  const std::optional<Func> function = find_function(instance, {getter}, "p");
  if (!function) {
    return std::nullopt;
  }
  return memory_of(instance).from_value(function->call().front());
}

std::optional<uint64_t> address_of_cookie(const Instance& instance) {
  const std::optional<uint64_t> end = exported_address(instance, "emscripten_stack_get_end");
  return end == 0 ? sizeof(null_cookie) : end;
}

// As far as is known, the stack does not reach below this.
uint64_t lowest_stack_address(const Instance& instance, rt::GlobalIndex global, uint64_t pointer) {
  if (const std::optional<uint64_t> end = exported_address(instance, "emscripten_stack_get_end")) {
    return *end;
  }
  const rt::ConstantExpression& start = module_of(instance).globals[global].initializer;
  const uint64_t top = start.size() == 1 ? start.front().bits[0] : 0;
  return pointer > top ? 0 : top - room_below(module_of(instance), top);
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

uint64_t room_below(const rt::Module& module, uint64_t stack_pointer) {
  uint64_t data_end = 0;
  for (const rt::DataSegment& segment : module.data) {
    if (segment.offset.size() == 1) {
      const uint64_t end = segment.offset.front().bits[0] + segment.bytes.size();
      data_end = end <= stack_pointer ? std::max(data_end, end) : data_end;
    } else if (segment.offset.empty()) {
      // With threads, the module copies its data into place itself.
      data_end += data_end + segment.bytes.size() <= stack_pointer ? segment.bytes.size() : 0;
    }
  }
  return stack_pointer - data_end;
}

void Cookies::write(const Instance& instance) const {
  if (const std::optional<uint64_t> address =
          at_stack_end ? address_of_cookie(instance) : std::nullopt) {
    memory_of(instance).write(*address, stack_cookie);
  }
  if (at_null) {
    memory_of(instance).write(0, null_cookie);
  }
}

void Cookies::check(const Instance& instance) const {
  const std::optional<uint64_t> address = at_stack_end ? address_of_cookie(instance) : std::nullopt;
  if (address && memory_of(instance).read<uint64_t>(*address) != stack_cookie) {
    throw aborted(stack_overflow_cause);
  }
  if (at_null && memory_of(instance).read<uint32_t>(0) != null_cookie) {
    throw aborted("the program has written through a null pointer");
  }
}

bool has_overflowed(const Instance& instance) {
  const std::optional<rt::GlobalIndex> global = find_stack_pointer(module_of(instance));
  const std::optional<uint64_t> bits = internal::value_at_failure(instance);
  if (!global || !bits) {
    return false;
  }
  const GuestMemory memory = memory_of(instance);
  const uint64_t pointer = memory.from_value(memory.to_value(*bits));
  // One that has gone below 0 has wrapped around.
  return pointer > memory.bytes().size() ||
         pointer < lowest_stack_address(instance, *global, pointer);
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
