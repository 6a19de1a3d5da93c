#include "emscripten/events/fibers.h"

#include <algorithm>

#include "emscripten/program/callbacks.h"
#include "emscripten/program/guest.h"

namespace backstop::emscripten {
namespace {

// The words of an emscripten_fiber_t.
enum class FiberField : uint8_t { stack_base, stack_limit, stack_pointer, entry, user_data };

uint64_t address_of(const GuestMemory& memory, uint64_t fiber, FiberField field) {
  return fiber + memory.words(rt::raw(field));
}

// A function's native frame holds what its C frame does not, so the one size says little of the
// other. This is generous, and only the pages that are touched take memory.
uint64_t native_stack_size(uint64_t c_stack_size) {
  constexpr uint64_t factor = 4;
  constexpr uint64_t least = uint64_t{256} << 10U;
  return std::clamp(c_stack_size * factor, least, StoreLimits::default_max_stack);
}

// It must not go on into the root's frames, whose handlers would take it for their own.
void raise_if_failed(const Result<>& result) {
  if (!result && result.failure().exception() != nullptr) {
    throw aborted("an exception or a longjmp has left the entry function of a fiber");
  }
  result.value();
}

}  // namespace

bool Fibers::swap(const Instance& instance, uint64_t from, uint64_t to, const Cookies& cookies) {
  const GuestMemory memory = memory_of(instance);
  memory.set_word(address_of(memory, from, FiberField::stack_pointer),
                  StackSpace{instance, 0}.address());
  next_ = to;
  if (running_ == nullptr) {
    const Result<bool> result = attempt([&] {
      const uint64_t stack = memory.word(address_of(memory, from, FiberField::stack_base));
      return run_from_root(instance, stack, cookies);
    });
    running_ = nullptr;
    return result.value();
  }
  const auto keep = [fiber = running_](const Resumer<>& resume) { fiber->resume = resume; };
  suspend(internal::store_of(instance), keep).value();
  return true;
}

Fibers::Fiber& Fibers::add(uint64_t stack_base, uint64_t stack_limit) {
  auto other = fibers_.upper_bound(stack_limit);
  while (other != fibers_.end() && other->second.stack_limit < stack_base) {
    other = fibers_.erase(other);
  }
  const Hold charge = activity_->charge(native_stack_size(stack_base - stack_limit));
  return fibers_[stack_base] = {stack_limit, charge};
}

bool Fibers::run_from_root(const Instance& instance, uint64_t root_stack, const Cookies& cookies) {
  const GuestMemory memory = memory_of(instance);
  for (;;) {
    const auto field = [&, fiber = next_](FiberField name) {
      return memory.word(address_of(memory, fiber, name));
    };
    const uint64_t base = field(FiberField::stack_base);
    const uint64_t limit = field(FiberField::stack_limit);
    const uint64_t entry = field(FiberField::entry);
    const auto known = fibers_.find(base);
    running_ = known == fibers_.end() ? nullptr : &known->second;
    if (entry != 0) {
      running_ = &add(base, limit);
    }
    move_stack(instance, base, limit);
    stack_pointer_of(instance).value().set(memory.to_value(field(FiberField::stack_pointer)));

    if (entry != 0) {
      memory.set_word(address_of(memory, next_, FiberField::entry), 0);
      Cookies{.at_stack_end = cookies.at_stack_end}.write(instance);
      const auto body = [instance, entry, data = field(FiberField::user_data)] {
        call_back_with(instance, 'v', entry, {data});
      };
      running_->task.emplace(internal::store_of(instance), body,
                             TaskOptions{.max_stack = native_stack_size(base - limit)});
    } else if (base == root_stack) {
      return true;
    } else if (running_ != nullptr && running_->resume) {
      (*std::exchange(running_->resume, std::nullopt))();
    } else {
      throw aborted("emscripten_fiber_swap was given a fiber that is not suspended");
    }

    if (running_->task->done()) {
      raise_if_failed(running_->task->result());
      return false;
    }
    if (!running_->resume) {
      throw Trap{"the host has suspended a call inside a fiber, which cannot be resumed"};
    }
  }
}

}  // namespace backstop::emscripten
