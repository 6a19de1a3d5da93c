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

// With the lock held.
void Interruption::apply() {
  if (store_ == nullptr) {
    return;
  }
  if (is_wanted()) {
    store_->interrupt();
  } else {
    store_->cancel_interrupt();
  }
  if (descriptor_ == no_descriptor) {
    return;
  }
  if (eventfd_t count = 1; is_wanted()) {
    eventfd_write(descriptor_, count);
  } else {
    eventfd_read(descriptor_, &count);
  }
}

void Interruption::request() {
  const std::scoped_lock lock{mutex_};
  is_requested_ = true;
  apply();
}

void Interruption::cancel() {
  const std::scoped_lock lock{mutex_};
  is_requested_ = false;
  apply();
}

void Interruption::hold() {
  const std::scoped_lock lock{mutex_};
  ++holds_;
  apply();
}

void Interruption::release() {
  const std::scoped_lock lock{mutex_};
  --holds_;
  apply();
}

void Interruption::request_pause(PauseReason reason) {
  const std::scoped_lock lock{mutex_};
  pause_reasons_ |= rt::raw(reason);
  if (store_ != nullptr) {
    store_->request_pause();
  }
}

int Interruption::descriptor() {
  const std::scoped_lock lock{mutex_};
  if (descriptor_ == no_descriptor) {
    descriptor_ = eventfd(is_wanted() ? 1 : 0, EFD_CLOEXEC | EFD_NONBLOCK);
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
