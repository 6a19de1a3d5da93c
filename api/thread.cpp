#include <backstop/thread.h>

#include <backstop/error.h>
#include <fmt/format.h>
#include <pthread.h>

#include <future>
#include <system_error>

namespace backstop {

void run_with_stack(size_t stack_size, const std::function<void()>& action) {
  std::packaged_task<void()> task{action};
  const auto start = [](void* argument) -> void* {
    (*static_cast<decltype(task)*>(argument))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_t thread{};
  int error = pthread_attr_setstacksize(&attributes, stack_size);
  if (error == 0) {
    error = pthread_create(&thread, &attributes, start, &task);
  }
  pthread_attr_destroy(&attributes);
  if (error != 0) {
    throw ResourceError{fmt::format("the system refused a thread with {} bytes of stack: {}",
                                    stack_size, std::generic_category().message(error))};
  }
  pthread_join(thread, nullptr);
  task.get_future().get();
}

}  // namespace backstop
