#include "runtime/unwind/frame_walker.h"

#include <optional>

#include "runtime/store/store.h"

namespace backstop::rt {
namespace {

void append_frame(const Context& context, Site site, Backtrace& backtrace) {
  const Instance& instance = context.store->instance_at(site);
  const CodeOffset offset{static_cast<uint32_t>(raw(site) - raw(instance.first_site))};
  const std::optional<FunctionIndex> function = instance.module->function_at(offset);
  if (function && !instance.module->functions[*function].is_substitute) {
    backtrace.frames.push_back({&instance, *function, offset});
  }
}

}  // namespace

Backtrace live_backtrace(const Context& context) {
  std::vector<Site> sites;
  for (const Activation* run = context.stack.activation; run != nullptr; run = run->previous) {
    run->walk(*run, sites);
  }
  Backtrace backtrace;
  backtrace.frames.reserve(sites.size());
  for (const Site site : sites) {
    append_frame(context, site, backtrace);
  }
  return backtrace;
}

Backtrace trail_backtrace(const Context& context, const Trail& trail) {
  Backtrace backtrace;
  const auto append_range = [&](uint64_t first, uint64_t end) {
    for (uint64_t frame = first; frame < end; ++frame) {
      append_frame(context, trail.sites[Trail::position(frame)], backtrace);
    }
  };
  if (trail.length <= Trail::capacity) {
    append_range(0, trail.length);
    return backtrace;
  }
  append_range(0, Trail::head_length);
  backtrace.gap_position = static_cast<uint32_t>(backtrace.frames.size());
  backtrace.gap_length = trail.length - Trail::capacity;
  append_range(trail.length - Trail::tail_length, trail.length);
  return backtrace;
}

}  // namespace backstop::rt
