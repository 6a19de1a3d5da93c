#include "runtime/unwind/frame_walker.h"

#include <algorithm>
#include <optional>

#include "runtime/store/store.h"

namespace backstop::rt {
namespace {

std::optional<Frame> frame_at(const Context& context, Site site) {
  const Instance& instance = context.store->instance_at(site);
  const CodeOffset offset{static_cast<uint32_t>(raw(site) - raw(instance.first_site))};
  const std::optional<FunctionIndex> function = instance.module->function_at(offset);
  return function ? std::optional{Frame{&instance, *function, offset}} : std::nullopt;
}

void append_frame(const Context& context, Site site, Backtrace& backtrace) {
  if (const std::optional<Frame> frame = frame_at(context, site)) {
    backtrace.frames.push_back(*frame);
  }
}

template <typename List>
Backtrace backtrace_of(const Context& context, const List& list, uint64_t most = UINT64_MAX) {
  Backtrace backtrace;
  backtrace.thread = context.store->thread();
  const auto append_range = [&](uint64_t first, uint64_t end) {
    for (uint64_t frame = first; frame < end; ++frame) {
      append_frame(context, list.sites[List::position(frame)], backtrace);
    }
  };
  if (list.length() <= std::min(most, List::capacity)) {
    append_range(0, list.length());
    return backtrace;
  }
  const uint64_t head = std::min(most, List::head_length);
  const uint64_t tail = most < List::capacity ? 0 : List::tail_length;
  append_range(0, head);
  backtrace.gap_position = static_cast<uint32_t>(backtrace.frames.size());
  backtrace.gap_length = list.length() - head - tail;
  append_range(list.length() - tail, list.length());
  return backtrace;
}

void walk(const Context& context, uint64_t wanted, LiveFrames& frames) {
  frames.clear();
  frames.wanted = wanted;
  for (const Activation* run = context.stack.activation; run != nullptr && !frames.is_complete();
       run = run->previous) {
    run->walk(*run, frames);
  }
}

}  // namespace

Backtrace live_backtrace(const Context& context, uint64_t wanted) {
  LiveFrames frames;
  walk(context, wanted, frames);
  return backtrace_of(context, frames);
}

Backtrace backtrace_between(const Context& context, const Activation* inner,
                            const Activation* outer, uint64_t most) {
  LiveFrames frames;
  frames.clear();
  frames.wanted = UINT64_MAX;
  for (const Activation* run = inner; run != nullptr && run != outer; run = run->previous) {
    run->walk(*run, frames);
  }
  return backtrace_of(context, frames, most);
}

Site innermost_site(const Context& context) {
  LiveFrames frames;
  walk(context, 1, frames);
  return frames.length() == 0 ? Stop::nowhere : frames.sites[LiveFrames::position(0)];
}

Backtrace trail_backtrace(const Context& context, const Exception& exception) {
  if (exception.stop.site == Stop::nowhere) {
    return backtrace_of(context, exception.trail);
  }
  Trail trail = exception.trail;
  if (exception.stop.frame == trail.length()) {
    trail.append(exception.stop.site);
  } else {
    apply_stop(context, exception.stop, trail);
  }
  return backtrace_of(context, trail);
}

bool are_in_one_function(const Context& context, Site one, Site other) {
  const std::optional<Frame> first = frame_at(context, one);
  const std::optional<Frame> second = frame_at(context, other);
  return first && second && first->instance == second->instance &&
         first->function == second->function;
}

void apply_stop(const Context& context, const Stop& stop, Trail& trail) {
  const bool is_recorded =
      stop.frame < trail.length() &&
      (stop.frame < Trail::head_length || trail.length() - stop.frame <= Trail::tail_length);
  Site& left_from = trail.sites[Trail::position(stop.frame)];
  // A reference to the exception may have been thrown again from somewhere else.
  if (is_recorded && are_in_one_function(context, left_from, stop.site)) {
    left_from = stop.site;
  }
}

}  // namespace backstop::rt
