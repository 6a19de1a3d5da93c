// A thread of the host with a stack of a chosen size, which std::thread cannot have.
#pragma once

#include <pthread.h>

#include <cstddef>
#include <functional>

namespace backstop::detail {

class HostThread {
 public:
  // `body` must not throw. Throws ResourceError if the system refuses the thread.
  HostThread(size_t stack_size, std::function<void()> body);
  HostThread(const HostThread&) = delete;
  HostThread& operator=(const HostThread&) = delete;
  ~HostThread() { pthread_join(thread_, nullptr); }

 private:
  std::function<void()> body_;
  pthread_t thread_{};
};

}  // namespace backstop::detail
