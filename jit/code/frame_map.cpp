#include "jit/code/frame_map.h"

#include <algorithm>

#include "runtime/module/limits.h"

namespace backstop::jit {
namespace {

using Frames = FrameMap::Frames;

static_assert(rt::limits::module_bytes <= raw(Frames::first_inlined));

// The recursion is as deep as the inlining.
Frames frames_of(ir::SiteId id, const ir::Function& function, List<FrameMap::Inlined>& inlined) {
  const ir::Site& site = function.sites[id];
  const Frames callers =
      site.inlined_at == ir::no_site ? Frames::none : frames_of(site.inlined_at, function, inlined);
  if (site.is_substitute) {
    return callers;
  }
  if (callers == Frames::none) {
    return Frames{raw(site.offset)};
  }
  inlined.push_back({site.offset, callers});
  return Frames{raw(Frames::first_inlined) + static_cast<uint32_t>(inlined.size() - 1)};
}

}  // namespace

void FrameMap::set_points(std::span<const SitePoint> added, const ir::Function& function) {
  List<Inlined> found;
  points.resize(added.size());
  std::ranges::transform(added, points.begin(), [&](const SitePoint& point) {
    return Point{point.offset, frames_of(point.site, function, found)};
  });
  inlined.assign(found.begin(), found.end());
}

Frames FrameMap::frames_at(uint32_t offset) const {
  return std::ranges::lower_bound(points, offset, {}, &Point::offset)->frames;
}

}  // namespace backstop::jit
