#include "api/interruption.h"

#include <backstop/error.h>
#include <backstop/store.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace backstop {
namespace detail {

void Interruption::request() {
  const std::scoped_lock lock{mutex_};
  if (store_ != nullptr) {
    store_->interrupt();
  }
  if (descriptor_ != no_descriptor) {
    eventfd_write(descriptor_, 1);
  }
}

void Interruption::cancel() {
  const std::scoped_lock lock{mutex_};
  if (store_ != nullptr) {
    store_->cancel_interrupt();
  }
  if (descriptor_ != no_descriptor) {
    eventfd_t requests = 0;
    eventfd_read(descriptor_, &requests);
  }
}

int Interruption::descriptor() {
  const std::scoped_lock lock{mutex_};
  if (descriptor_ == no_descriptor) {
    descriptor_ = eventfd(store_->is_interrupted() ? 1 : 0, EFD_CLOEXEC | EFD_NONBLOCK);
  }
  if (descriptor_ == no_descriptor) {
    throw ResourceError{"cannot make an eventfd: " + std::generic_category().message(errno)};
  }
  return descriptor_;
}

void Interruption::detach() {
  const std::scoped_lock lock{mutex_};
  store_ = nullptr;
  if (descriptor_ != no_descriptor) {
    close(std::exchange(descriptor_, no_descriptor));
  }
}

}  // namespace detail

void Interrupter::interrupt() const {
  state_->request();
}

void Interrupter::cancel() const {
  state_->cancel();
}

}  // namespace backstop
