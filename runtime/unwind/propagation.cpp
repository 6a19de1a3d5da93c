#include "runtime/unwind/propagation.h"

#include "runtime/store/store.h"

namespace backstop::rt {

Exception* box_pending(Context& context) {
  Exception& thrown = *context.pending;
  if (thrown.is_box()) {
    return &thrown;
  }
  Exception* box = context.store->heap().box(thrown);
  if (box != nullptr) {
    thrown.box = box;
    context.pending = box;
  }
  return box;
}

}  // namespace backstop::rt
