// What the frame walker needs to know of a compiled function.
//
// Real code has a point for every twenty bytes or so, and few of them are in inlined functions. So
// a point is two words, and only those few need more.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "jit/ir/function.h"

namespace backstop::jit {

// A return address, or one byte into an access that may fault.
struct SitePoint {
  uint32_t offset;
  ir::SiteId site;
};

struct FrameMap {
  // The Wasm frames at a point, innermost first. Below `first_inlined` it is the code offset of the
  // only one, and from there on it counts through `inlined`.
  enum class Frames : uint32_t { first_inlined = uint32_t{1} << 31, none = UINT32_MAX };

  struct Point {
    uint32_t offset;
    Frames frames;
  };
  struct Inlined {
    rt::CodeOffset offset;
    Frames callers;
  };

  // `added` is sorted, and names sites of `function`.
  void set_points(std::span<const SitePoint> added, const ir::Function& function);

  // Those of the first point at or after the offset.
  Frames frames_at(uint32_t offset) const;

  // Calls `visit(code_offset)` for each.
  template <typename Visit>
  void for_each(Frames frames, Visit visit) const {
    while (frames >= Frames::first_inlined && frames != Frames::none) {
      const Inlined& frame = inlined[raw(frames) - raw(Frames::first_inlined)];
      visit(frame.offset);
      frames = frame.callers;
    }
    if (frames != Frames::none) {
      visit(rt::CodeOffset{raw(frames)});
    }
  }

  uint32_t frame_size = 0;  // Below the return address.
  std::vector<Point> points;
  std::vector<Inlined> inlined;
};

}  // namespace backstop::jit
