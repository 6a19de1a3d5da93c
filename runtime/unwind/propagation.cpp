#include "runtime/unwind/propagation.h"

#include "runtime/store/store.h"
#include "runtime/unwind/frame_walker.h"

namespace backstop::rt {

void note_stop(const Instance& instance, CodeOffset offset) noexcept {
  const Context& context = *instance.context;
  Exception& exception = *context.pending;
  const Site site = offset == unknown_caller ? innermost_site(context) : instance.site(offset);
  if (exception.stop.site != Stop::nowhere) {
    if (exception.stop.frame == exception.trail.length() &&
        are_in_one_function(context, exception.stop.site, site)) {
      return;
    }
    apply_stop(context, exception.stop, exception.trail);
  }
  exception.stop = {site, exception.trail.length()};
}

Exception* box_pending(Context& context) {
  Exception& thrown = *context.pending;
  if (thrown.is_box()) {
    return &thrown;
  }
  if (Exception* const box = box_pending_quickly(context)) {
    return box;
  }
  Exception* box = context.store->heap().box(thrown);
  if (box != nullptr) {
    move_pending_to(context, *box);
  }
  return box;
}

}  // namespace backstop::rt
