// What the host holds while it calls Wasm.
//
// The outermost entry sets the stack limit, for the current thread and stack position, and marks
// where the collector's scan of the native stack ends. Entries nest, on one stack. This is on the
// path of every call from the host, so it makes a system call only the first time that a thread
// calls from some place on its stack.
#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/store/context.h"

namespace backstop::rt {

inline constexpr std::string_view on_another_stack =
    "the store is running a call on another thread or fiber";

class HostEntry {
 public:
  // Always inlined, so that the position is that of the frame which holds the entry.
  [[gnu::always_inline]] explicit HostEntry(Context& context)
      : context_(context),
        outer_top_(context.stack.top),
        position_(reinterpret_cast<uintptr_t>(__builtin_frame_address(0))) {
    if (outer_top_ != 0) [[unlikely]] {
      return;
    }
    context.stack.top = position_;
    // Successive calls nearly always want the limit that is there, and then nothing is written
    // that could race with an interruption.
    const uintptr_t limit = context.stack_limit.load(std::memory_order_relaxed);
    has_room_ = ((position_ ^ last_entry.position) | (limit ^ last_entry.limit) |
                 (context.stack.max_size ^ last_entry.max_stack)) == 0;
    if (!has_room_) [[unlikely]] {
      set_limit(context, position_);
    }
  }
  ~HostEntry() { context_.stack.top = outer_top_; }
  HostEntry(const HostEntry&) = delete;
  HostEntry& operator=(const HostEntry&) = delete;

  // Calls `callee` with the arguments in `transfer`, or traps if the stack is used up.
  Outcome call(FunctionInstance& callee) noexcept {
    if (!has_room_ && (position_ < context_.stack_limit.load(std::memory_order_relaxed) ||
                       position_ > context_.stack.top)) [[unlikely]] {
      return call_at_limit(context_, callee, position_);
    }
    return rt::call(context_, callee, nullptr);
  }

 private:
  // The last outermost entry on this thread's own stack that had room.
  struct LastEntry {
    uintptr_t position;
    uint64_t max_stack;
    uintptr_t limit;
  };
  static constinit inline thread_local LastEntry last_entry{};

  static void set_limit(Context& context, uintptr_t position) noexcept;
  static Outcome call_at_limit(Context& context, FunctionInstance& callee,
                               uintptr_t position) noexcept;

  Context& context_;
  uintptr_t outer_top_;
  uintptr_t position_;
  bool has_room_ = false;  // Known without another look.
};

}  // namespace backstop::rt
