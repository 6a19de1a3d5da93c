// A guest's C stack, through the exports that emcc's script uses for it.
#pragma once

#include <backstop/backstop.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/module/module.h"

namespace backstop::emscripten {

std::optional<Func> find_stack_allocator(const Instance& instance);

// The global itself, whether or not it is exported.
std::optional<Global> stack_pointer_of(const Instance& instance);

// For -sSTACK_OVERFLOW_CHECK=2, whose checks pass everything until they are told the bounds.
void arm_stack_checks(const Instance& instance);

// Makes the instance use the memory from `high` down to `low`. Throws LinkError.
void move_stack(const Instance& instance, uint64_t high, uint64_t low);

// The bytes between the stack pointer and the data below it. An optimised module does not say where
// its stack ends, so this counts any zero-initialised data in between too.
uint64_t room_below(const rt::Module& module, uint64_t stack_pointer);

// Words that the script of a build with assertions writes where nothing else should: at the end of
// the stack, and at address 0.
struct Cookies {
  bool at_stack_end = false;
  bool at_null = false;

  void write(const Instance& instance) const;
  // Throws a Trap if one has changed.
  void check(const Instance& instance) const;
};

inline constexpr std::string_view stack_overflow_cause =
    "the C stack overflowed; link with a larger -sSTACK_SIZE";

// Whether the call that has just failed left its stack pointer outside the stack.
bool has_overflowed(const Instance& instance);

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
