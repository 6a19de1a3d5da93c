// The ways in which a thread can end the program, or keep it from ending. The argument names one.
#include <pthread.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string_view>

namespace {

std::string_view how;
std::atomic<bool> is_spinning;
pthread_mutex_t taken = PTHREAD_MUTEX_INITIALIZER;

[[gnu::noinline]] void* spin(void* /*unused*/) {
  for (;;) {
    is_spinning = true;
  }
}

[[gnu::noinline]] void* lock_again(void* /*unused*/) {
  pthread_mutex_lock(&taken);
  return nullptr;
}

[[gnu::noinline]] void* finish(void* /*unused*/) {
  while (!is_spinning) {
  }
  if (how == "exit") {
    std::exit(7);
  }
  if (how == "throw") {
    throw std::runtime_error{"from a thread"};
  }
  if (how == "abort") {
    std::abort();
  }
  return how == "deadlock" ? lock_again(nullptr) : nullptr;
}

int count_threads_that_start() {
  pthread_t thread{};
  int count = 0;
  int error = 0;
  while ((error = pthread_create(&thread, nullptr, lock_again, nullptr)) == 0) {
    ++count;
  }
  return error == EAGAIN ? count : -1;
}

}  // namespace

int main(int /*argc*/, char** argv) {
  how = argv[1];
  std::atexit([] { std::puts("at exit"); });
  pthread_mutex_lock(&taken);
  if (how == "count") {
    return count_threads_that_start();
  }
  pthread_t thread{};
  pthread_create(&thread, nullptr, spin, nullptr);
  pthread_create(&thread, nullptr, finish, nullptr);
  pthread_join(thread, nullptr);
  return 3;
}
