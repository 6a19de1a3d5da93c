#include "runtime/unwind/frame_walker.h"

#include <optional>

#include "runtime/store/store.h"

namespace backstop::rt {
namespace {

void append_frame(const Context& context, Site site, Backtrace& backtrace) {
  const Instance& instance = context.store->instance_at(site);
  const CodeOffset offset{static_cast<uint32_t>(raw(site) - raw(instance.first_site))};
  const std::optional<FunctionIndex> function = instance.module->function_at(offset);
  if (function) {
    backtrace.frames.push_back({&instance, *function, offset});
  }
}

template <typename List>
Backtrace backtrace_of(const Context& context, const List& list) {
  Backtrace backtrace;
  backtrace.thread = context.store->thread();
  const auto append_range = [&](uint64_t first, uint64_t end) {
    for (uint64_t frame = first; frame < end; ++frame) {
      append_frame(context, list.sites[List::position(frame)], backtrace);
    }
  };
  if (list.length <= List::capacity) {
    append_range(0, list.length);
    return backtrace;
  }
  append_range(0, List::head_length);
  backtrace.gap_position = static_cast<uint32_t>(backtrace.frames.size());
  backtrace.gap_length = list.length - List::capacity;
  append_range(list.length - List::tail_length, list.length);
  return backtrace;
}

}  // namespace

Backtrace live_backtrace(const Context& context, uint64_t wanted) {
  LiveFrames frames;
  frames.length = 0;
  frames.wanted = wanted;
  for (const Activation* run = context.stack.activation; run != nullptr && !frames.is_complete();
       run = run->previous) {
    run->walk(*run, frames);
  }
  return backtrace_of(context, frames);
}

Backtrace trail_backtrace(const Context& context, const Trail& trail) {
  return backtrace_of(context, trail);
}

}  // namespace backstop::rt
