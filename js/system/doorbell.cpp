#include "js/system/doorbell.h"

#include <backstop/error.h>
#include <sys/eventfd.h>

namespace backstop::js {

Doorbell::Doorbell() : descriptor_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (descriptor_.get() < 0) {
    throw ResourceError{"the system refused a descriptor for an event loop"};
  }
}

void Doorbell::ring() {
  has_news_ = true;
  eventfd_write(descriptor_.get(), 1);
}

void Doorbell::silence() {
  eventfd_t rings = 0;
  eventfd_read(descriptor_.get(), &rings);
}

}  // namespace backstop::js
