// An exception: its tag, its payload and the trail of frames that it has left.
//
// A plain throw fills one of the store's scratch records (scratch_records.h). The first handler
// that needs a reference copies that record into the heap; such a box is what an exnref points to,
// and throwing it again only makes it the pending exception. Compiled code uses this layout.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <new>

#include "runtime/module/indices.h"
#include "runtime/numeric/slot.h"
#include "runtime/store/objects.h"

namespace backstop::rt {

struct TagInstance;

// An instruction in an instance: the instance's number in its store above the code offset.
enum class Site : uint64_t {};
inline constexpr unsigned site_offset_bits = 32;

// The sites of frames. They fill `sites` from its end, the innermost first, so that one subtraction
// gives the next position and says whether there is one. After that the tail is a ring, so the
// first and the last frames survive.
//
//   sites   [0 ........ tail_length) [tail_length ........ capacity)
//   frame    47  46  ..  33  32       31  30  ..............  1  0
//            63  62  ..  49  48
template <uint64_t HeadLength, uint64_t TailLength>
struct FrameList {
  static_assert(HeadLength % TailLength == 0);
  static constexpr uint64_t head_length = HeadLength;
  static constexpr uint64_t tail_length = TailLength;
  static constexpr uint64_t capacity = head_length + tail_length;

  int64_t room;  // The unused sites. Below zero, it counts the frames that were overwritten.
  std::array<Site, capacity> sites;

  static constexpr uint64_t position(uint64_t frame) {
    return capacity - 1 - std::min(frame, head_length + frame % tail_length);
  }
  uint64_t length() const { return capacity - room; }

  void clear() { room = capacity; }
  void append(Site site) {
    sites[position(length())] = site;
    --room;
  }
  // Word by word. Most lists have a few, and wider loads would have to wait for their stores.
  void copy_from(const FrameList& other) {
    room = other.room;
    const volatile Site* const from = other.sites.data();
    for (uint64_t used = std::max<int64_t>(room, 0); used < capacity; ++used) {
      sites[used] = from[used];
    }
  }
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
  Exception* next;  // Null in a box. Of a scratch record: the one that the next throw takes.
  Exception*
      box;    // Of a scratch record without a tag: where its exception has moved, if it had one.
  Stop stop;  // The latest. Earlier ones have been written into the trail.
  Trail trail;

  bool is_box() const { return next == nullptr; }
  bool has_moved() const { return tag == nullptr && box != nullptr; }

  // All but the payload, and what belongs to the record itself.
  void copy_throw_from(const Exception& other) {
    tag = other.tag;
    // One wider load would have to wait for the store that has just written the site.
    stop.site = static_cast<const volatile Site&>(other.stop.site);
    stop.frame = other.stop.frame;
    trail.copy_from(other.trail);
  }

  // The tag's parameters follow the record.
  Slot* payload() { return reinterpret_cast<Slot*>(this + 1); }
  const Slot* payload() const { return reinterpret_cast<const Slot*>(this + 1); }
};

// Makes a box of a cell of the heap. The caller copies the payload.
inline Exception* begin_box(void* cell, const Exception& exception) {
  auto* const box = new (cell) Exception;
  box->header = exception.header;
  box->next = nullptr;
  box->copy_throw_from(exception);
  return box;
}

}  // namespace backstop::rt
