// A guest's C stack, through the exports that emcc's script uses for it.
#pragma once

#include <backstop/backstop.h>

#include <cstdint>
#include <optional>

namespace backstop::emscripten {

std::optional<Func> find_stack_allocator(const Instance& instance);

// The global itself, whether or not it is exported.
std::optional<Global> stack_pointer_of(const Instance& instance);

// For -sSTACK_OVERFLOW_CHECK=2, whose checks pass everything until they are told the bounds.
void arm_stack_checks(const Instance& instance);

// Makes the instance use the memory from `high` down to `low`. Throws LinkError.
void move_stack(const Instance& instance, uint64_t high, uint64_t low);

// Room on the stack for as long as this lasts.
class StackSpace {
 public:
  // Throws LinkError if the module shows no stack pointer.
  StackSpace(const Instance& instance, uint64_t size);
  StackSpace(const StackSpace&) = delete;
  StackSpace& operator=(const StackSpace&) = delete;
  ~StackSpace();

  uint64_t address() const { return address_; }

 private:
  Instance instance_;
  Global pointer_;
  Value top_;
  uint64_t address_;
};

}  // namespace backstop::emscripten
