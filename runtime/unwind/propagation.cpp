#include "runtime/unwind/propagation.h"

#include "runtime/store/store.h"

namespace backstop::rt {

Exception* box_pending(Context& context) {
  if (context.pending != context.scratch) {
    return context.pending;
  }
  Exception* box = context.store->heap().box(*context.scratch);
  if (box != nullptr) {
    context.pending = box;
  }
  return box;
}

}  // namespace backstop::rt
