// Propagation by checked return: the steps of a throw, as the interpreter and the host take them
// and as the JIT emits them in line.
//
// An exception is in flight only while a function is returning Outcome::threw or a handler is
// being chosen. At other times Context::pending is stale, and nobody clears it.
#pragma once

#include <optional>
#include <utility>

#include "runtime/store/context.h"
#include "runtime/store/exception.h"
#include "runtime/store/instance.h"
#include "runtime/store/scratch_records.h"
#include "runtime/store/size_classes.h"
#include "runtime/unwind/handler_table.h"

namespace backstop::rt {

// `throw`. The caller writes the payload to the slots returned.
inline Slot* begin_throw(Context& context, const TagInstance& tag) {
  const bool takes_ring = ScratchRecords::takes_ring(*tag.type);
  Exception& exception =
      takes_ring ? *(context.scratch = context.scratch->next) : *context.wide_scratch;
  exception.tag = &tag;
  exception.stop.site = Stop::nowhere;
  exception.trail.clear();
  context.pending = &exception;
  return exception.payload();
}

// `rethrow` and `throw_ref`.
inline void rethrow(Context& context, Exception& box) {
  context.pending = &box;
}

// The clause that takes the pending exception when it arrives in `region`.
inline std::optional<ClauseId> find_handler(const Context& context, const Instance& instance,
                                            const HandlerTable& table, RegionIndex region) {
  const TagInstance* thrown = context.pending->tag;
  return table.search(region, [&](TagIndex tag) { return &instance.tag(tag) == thrown; });
}

// No clause took it: it leaves the frame from the instruction at `offset`. Not for the frames of
// substitute bodies.
inline void leave_frame(Context& context, const Instance& instance, CodeOffset offset) {
  context.pending->trail.append(instance.site(offset));
}

// A clause takes it from the instruction at `offset`, in a module with source lines. A substitute
// body gives the place from which it was called or, to have that looked up, `unknown_caller`.
inline constexpr CodeOffset unknown_caller{0};
void note_stop(const Instance& instance, CodeOffset offset) noexcept;

inline void move_pending_to(Context& context, Exception& box) {
  Exception& record = *std::exchange(context.pending, &box);
  record.tag = nullptr;
  record.box = &box;
}

// Moves the pending exception into the heap unless it is there. Null when the heap is full.
Exception* box_pending(Context& context);

// The same for a scratch record, as long as that needs no call: a payload of one slot at most, and
// a free cell at hand. Otherwise null.
inline Exception* box_pending_quickly(Context& context) {
  constexpr size_classes::SizeClass size_class = size_classes::of(sizeof(Exception) + sizeof(Slot));
  static_assert(size_classes::of(sizeof(Exception)).index == size_class.index);
  Exception& thrown = *context.pending;
  CellRun& run = context.runs[size_class.index];
  if (thrown.tag->type->param_slots > 1 || run.next == run.end) [[unlikely]] {
    return nullptr;
  }
  Exception* const box =
      begin_box(std::exchange(run.next, run.next + size_class.cell_size), thrown);
  *box->payload() = *thrown.payload();
  move_pending_to(context, *box);
  return box;
}

}  // namespace backstop::rt
