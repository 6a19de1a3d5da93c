#include "runtime/exec/fiber.h"

#include <cxxabi.h>

#include <cstdlib>
#include <utility>

#include "runtime/store/slot_stack.h"

namespace backstop::rt {
namespace {

constexpr uint64_t guard_size = Reservation::alignment;
// For host functions, the compiler, the collector and signal handlers.
constexpr uint64_t fiber_headroom = uint64_t{512} << 10;
// The first slots share a page with the first frames.
constexpr uint64_t slots_in_shared_page = 512;

uint64_t native_size(uint64_t max_stack) {
  return guard_size + fiber_headroom + Reservation::round_up(max_stack);
}

Reservation::Request room_for(uint64_t max_stack) {
  return {.least = native_size(max_stack) + max_stack,
          .wanted = native_size(max_stack) + slot_bytes_for(max_stack)};
}

}  // namespace

Fiber::Fiber(Store& store, uint64_t max_stack, std::function<void()> body)
    : store_(store), body_(std::move(body)), memory_(room_for(max_stack)) {
  if (!memory_.commit_all() || !memory_.protect(guard_size)) {
    throw ResourceError{"the system refused the memory for another stack (see vm.max_map_count)"};
  }
  std::byte* const bottom = memory_.base() + guard_size;
  std::byte* const top = memory_.base() + native_size(max_stack) - slots_in_shared_page;
  const Stack stack{.top = reinterpret_cast<uintptr_t>(top),
                    .limit = reinterpret_cast<uintptr_t>(top - max_stack),
                    .bottom = reinterpret_cast<uintptr_t>(bottom),
                    .max_size = max_stack,
                    .slot_base = reinterpret_cast<Slot*>(top),
                    .slot_top = reinterpret_cast<Slot*>(top),
                    .slot_end = reinterpret_cast<Slot*>(memory_.base() + memory_.size())};
  shadow_ = {bottom, static_cast<size_t>(top - bottom)};
  const void* const start = boost::context::detail::make_fcontext(top, shadow_.size, begin);
  parked_ = store.parked_stacks().insert(store.parked_stacks().end(), {stack, start});
  if (__tsan_create_fiber != nullptr) {
    shadow_.thread = __tsan_create_fiber(0);
  }
}

Fiber::~Fiber() {
  if (__tsan_destroy_fiber != nullptr) {
    __tsan_destroy_fiber(shadow_.thread);
  }
  // The last frames never return, and so leave their marks for the next user of the addresses.
  if (__asan_unpoison_memory_region != nullptr) {
    const auto position = reinterpret_cast<uintptr_t>(parked_->position);
    __asan_unpoison_memory_region(parked_->position, parked_->stack.top - position);
  }
  store_.parked_stacks().erase(parked_);
}

void Fiber::begin(Transfer from) noexcept {
  Fiber& fiber = *static_cast<Fiber*>(from.data);
  fiber.arrive(from.fctx, nullptr);
  fiber.body_();
  fiber.has_finished_ = true;
  fiber.switch_sides();
  std::abort();
}

[[gnu::noinline]] void Fiber::suspend_at_checkpoint() noexcept {
  Context& context = store_.context();
  const auto arguments = context.transfer;
  switch_sides();
  context.transfer = arguments;
}

// Never inlined, so that the thread's variables are looked up afresh.
[[gnu::noinline]] void Fiber::exchange_state() noexcept {
  store_.exchange_stack(parked_->stack);
  auto& handled = *reinterpret_cast<HandledExceptions*>(abi::__cxa_get_globals());
  std::swap(handled.caught, exceptions_.caught);
  std::swap(handled.uncaught, exceptions_.uncaught);
}

}  // namespace backstop::rt
