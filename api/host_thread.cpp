#include "api/host_thread.h"

#include <backstop/error.h>
#include <backstop/thread.h>
#include <fmt/format.h>

#include <exception>
#include <system_error>
#include <utility>

namespace backstop {

detail::HostThread::HostThread(size_t stack_size, std::function<void()> body)
    : body_(std::move(body)) {
  const auto start = [](void* self) -> void* {
    static_cast<HostThread*>(self)->body_();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  int error = pthread_attr_setstacksize(&attributes, stack_size);
  if (error == 0) {
    error = pthread_create(&thread_, &attributes, start, this);
  }
  pthread_attr_destroy(&attributes);
  if (error != 0) {
    throw ResourceError{fmt::format("the system refused a thread with {} bytes of stack: {}",
                                    stack_size, std::generic_category().message(error))};
  }
}

void run_with_stack(size_t stack_size, const std::function<void()>& action) {
  std::exception_ptr failure;
  const auto body = [&] {
    try {
      action();
    } catch (...) {
      failure = std::current_exception();
    }
  };
  { const detail::HostThread thread{stack_size, body}; }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace backstop
