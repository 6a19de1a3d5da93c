#include "api/frame_sources.h"

namespace backstop {

std::vector<SourceLocation> Backtrace::source_of(const Frame& frame) const {
  if (!sources) {
    return {};
  }
  const auto found = sources->of_frame.find(detail::FrameSources::key_of(frame));
  if (found == sources->of_frame.end()) {
    return {};
  }
  std::vector<SourceLocation> locations;
  const rt::CodeOffset offset{static_cast<uint32_t>(frame.offset)};
  for (rt::SourceFrame& each : found->second->locate(offset)) {
    locations.push_back({std::move(each.function), std::move(each.file), each.line, each.column});
  }
  // A source map names no function.
  if (!locations.empty() && locations.back().function_name.empty()) {
    locations.back().function_name = frame.function_name;
  }
  return locations;
}

void detail::append_frames(Backtrace& inner, const Backtrace& outer) {
  if (inner.omitted == 0) {
    inner.omitted_before = inner.frames.size() + outer.omitted_before;
  }
  inner.omitted += outer.omitted;
  inner.frames.insert(inner.frames.end(), outer.frames.begin(), outer.frames.end());
  if (outer.sources) {
    FrameSources both = inner.sources ? *inner.sources : FrameSources{};
    both.of_frame.insert(outer.sources->of_frame.begin(), outer.sources->of_frame.end());
    inner.sources = std::make_shared<const FrameSources>(std::move(both));
  }
}

}  // namespace backstop
