#include "emscripten/dylink/address_space.h"

#include <fmt/core.h>

#include <algorithm>

#include "emscripten/program/guest.h"
#include "wasi/guest/call.h"

namespace backstop::emscripten {
namespace {

using wasi::align_up;

// Emscripten's own defaults, for a module without a script.
constexpr uint64_t default_memory_base = 1024;
constexpr uint64_t default_stack_size = uint64_t{64} << 10U;

ResourceError no_room(uint64_t size) {
  return ResourceError{fmt::format("the guest's memory has no room for {} bytes of data", size)};
}

uint64_t allocate_in_heap(const Instance& main, uint64_t size) {
  const GuestMemory memory = memory_of(main);
  const std::optional<Func> malloc = find_function(main, {"malloc"}, "pp");
  const std::optional<Func> calloc = find_function(main, {"calloc"}, "ppp");
  uint64_t address = 0;
  if (malloc) {
    address = memory.from_value(malloc->call({memory.to_value(size)}).front());
  } else if (calloc) {
    address = memory.from_value(calloc->call({memory.to_value(size), memory.to_value(1)}).front());
  }
  if (address == 0 || !memory.try_bytes(address, size)) {
    throw no_room(size);
  }
  std::ranges::fill(memory.bytes(address, size), 0);
  return address;
}

}  // namespace

AddressSpace::AddressSpace(const Program& program, const DylinkSection& main)
    : is_relocatable_(imports_any(program.code(), "__memory_base __table_base __stack_pointer")) {
  if (!is_relocatable_) {
    return;
  }
  const auto address_of = [&](std::string_view symbol, uint64_t otherwise) -> uint64_t {
    const auto address = program.script() ? program.script()->address_of(symbol) : std::nullopt;
    return address ? *address : otherwise;
  };
  memory_base_ = address_of("__memory_base", default_memory_base);
  stack_low_ =
      address_of("__stack_low", align_up(memory_base_ + main.memory_size, stack_alignment));
  stack_high_ = address_of("__stack_pointer", stack_low_ + default_stack_size);
  heap_base_ = address_of("__heap_base", stack_high_);
}

uint64_t AddressSpace::allocate(const Instance& main, const DylinkSection& library) {
  if (library.memory_size == 0) {
    return 0;
  }
  const uint64_t size =
      align_up(uint64_t{library.memory_size} + library.memory_alignment, stack_alignment);
  const uint64_t start =
      has_heap_begun_ ? allocate_in_heap(main, size) : take_before_heap(main, size);
  return align_up(start, library.memory_alignment);
}

uint64_t AddressSpace::take_before_heap(const Instance& main, uint64_t size) {
  const GuestMemory memory = memory_of(main);
  // A module with fixed addresses keeps the end of its heap in a variable.
  std::optional<uint64_t> variable;
  if (!is_relocatable_) {
    const auto find_variable = find_function(main, {"emscripten_get_sbrk_ptr"}, "p");
    if (!find_variable) {
      return allocate_in_heap(main, size);
    }
    variable = memory.from_value(find_variable->call().front());
    heap_base_ = memory.word(*variable);
  }
  const uint64_t start = heap_base_;
  const uint64_t pages = align_up(start + size, page_size) / page_size;
  if (pages > memory.pages() && !memory.grow(pages - memory.pages())) {
    throw no_room(size);
  }
  heap_base_ += size;
  if (variable) {
    memory.set_word(*variable, heap_base_);
  }
  return start;
}

}  // namespace backstop::emscripten
