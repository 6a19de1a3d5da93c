#include "runtime/exec/host_entry.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <utility>

#include "runtime/exec/checkpoint.h"
#include "runtime/exec/trap.h"
#include "runtime/store/store.h"

namespace backstop::rt {
namespace {

// What is left below the deepest Wasm frame, for host functions, the compiler, the collector and
// signal handlers: a quarter of the stack, within these bounds.
constexpr uintptr_t least_headroom = uintptr_t{96} << 10;
constexpr uintptr_t most_headroom = uintptr_t{512} << 10;

// The size of a stack that the host has switched to, such as a fiber's, cannot be found out. Wasm
// uses this much of it, unless the store's max_stack says otherwise.
constexpr uint64_t unknown_stack_allowance = uint64_t{32} << 10;

// The addresses of a thread's stack that Wasm frames may use. The headroom lies below `floor`.
struct UsableStack {
  uintptr_t floor = 0;
  uintptr_t size = 0;

  bool contains(uintptr_t address) const { return address - floor < size; }
};

uintptr_t limit_for(uintptr_t position, uintptr_t floor, uint64_t max_stack) {
  // Rounded, so that calls from nearby depths agree on it.
  constexpr uintptr_t alignment = 1024;
  return (position - std::min<uint64_t>(max_stack, position - floor)) & ~(alignment - 1);
}

struct StackBounds {
  uintptr_t bottom = 0;
  uintptr_t size = 0;
};

// For the main thread where /proc is not mounted. The program's name lies at the top of its stack.
StackBounds main_stack_from_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  const uintptr_t size = std::min<uint64_t>(limit.rlim_cur, StoreOptions::default_max_stack);
  return {getauxval(AT_EXECFN) - size, size};
}

StackBounds find_thread_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) {
    return main_stack_from_limit();
  }
  void* bottom = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &bottom, &size);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<uintptr_t>(bottom), size};
}

UsableStack usable_part(StackBounds stack) {
  const uintptr_t wanted = std::clamp(stack.size / 4, least_headroom, most_headroom);
  const uintptr_t headroom = std::min(wanted, stack.size);
  return {stack.bottom + headroom, stack.size - headroom};
}

// Whether this thread has not called from `position` lately.
bool is_new_place(uintptr_t position) {
  constexpr size_t prime = 61;
  static constinit thread_local std::array<uintptr_t, prime> recent{};
  return std::exchange(recent[position % prime], position) != position;
}

// The system ends a process that faults with the signal blocked, so blocking it serves no purpose.
// But a thread that blocks all signals blocks this one too, and a process inherits that.
void unblock_faults() {
  sigset_t faults;
  sigemptyset(&faults);
  sigaddset(&faults, SIGSEGV);
  pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);
}

}  // namespace

void HostEntry::set_limit(Context& context, uintptr_t position) noexcept {
  static thread_local const StackBounds bounds = find_thread_stack();
  const UsableStack thread_stack = usable_part(bounds);

  uintptr_t limit = thread_stack.floor;
  context.stack.bottom = bounds.bottom;
  if (thread_stack.contains(position)) {
    limit = limit_for(position, thread_stack.floor, context.stack.max_size);
    last_entry = {position, context.stack.max_size, limit};
  } else if (position - bounds.bottom >= bounds.size) {
    const bool is_set = context.store->options().max_stack.has_value();
    limit = limit_for(position, 0, is_set ? context.stack.max_size : unknown_stack_allowance);
    context.stack.bottom = limit - std::min(limit, least_headroom);
  }
  const bool has_moved = limit != context.stack_limit.load(std::memory_order_relaxed);
  if (has_moved) {
    context.store->set_stack_limit(limit);
  }
  if (context.store->options().guards_memories && (is_new_place(position) || has_moved)) {
    unblock_faults();
  }
}

Outcome HostEntry::call_at_limit(Context& context, FunctionInstance& callee,
                                 uintptr_t position) noexcept {
  if (!context.stack.contains(position)) {
    return raise_host_trap(context, std::string{on_another_stack});
  }
  const Outcome stop = stop_at_limit(context, position);
  return stop == Outcome::returned ? rt::call(context, callee, nullptr) : stop;
}

}  // namespace backstop::rt
