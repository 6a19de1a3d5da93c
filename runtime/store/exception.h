// An exception: its tag, its payload and the trail of frames that it has left.
//
// A plain throw fills one of the store's scratch records (scratch_records.h). The first handler
// that needs a reference copies that record into the heap; such a box is what an exnref points to,
// and throwing it again only makes it the pending exception. Compiled code uses this layout.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "runtime/module/indices.h"
#include "runtime/numeric/slot.h"
#include "runtime/store/objects.h"

namespace backstop::rt {

struct TagInstance;

// An instruction in an instance: the instance's number in its store above the code offset.
enum class Site : uint64_t {};
inline constexpr unsigned site_offset_bits = 32;

// The sites of frames, innermost first. Past `capacity` the tail is a ring, so the first and the
// last frames survive.
template <uint64_t HeadLength, uint64_t TailLength>
struct FrameList {
  static_assert(HeadLength % TailLength == 0);
  static constexpr uint64_t head_length = HeadLength;
  static constexpr uint64_t tail_length = TailLength;
  static constexpr uint64_t capacity = head_length + tail_length;

  uint64_t length;  // Counts the frames that were overwritten, too.
  std::array<Site, capacity> sites;

  static constexpr uint64_t position(uint64_t frame) {
    return std::min(frame, head_length + frame % tail_length);
  }
  void append(Site site) { sites[position(length++)] = site; }
};

// The frames that an exception has left: for each, the call or throw by which it left.
using Trail = FrameList<32, 16>;

// Where an exception had come to when a handler first took it in some frame. A cleanup lets it go
// on from the end of a scope, which is not the line that a reader wants for that frame. Only
// modules with source lines record it.
struct Stop {
  static constexpr Site nowhere{0};

  Site site;
  uint64_t frame;  // The length of the trail at that time.
};

struct Exception {
  Object header;
  const TagInstance* tag;
  // Both are null in a box. Of a scratch record: the one that the next throw takes, and its box if
  // it has one, in which the trail then goes on.
  Exception* next;
  Exception* box;
  Stop stop;  // The latest. Earlier ones have been written into the trail.
  Trail trail;

  bool is_box() const { return next == nullptr; }

  // The tag's parameters follow the record.
  Slot* payload() { return reinterpret_cast<Slot*>(this + 1); }
  const Slot* payload() const { return reinterpret_cast<const Slot*>(this + 1); }
};

}  // namespace backstop::rt
