// An exception is thrown on one thread, and leaves `main` on another.

#include <future>
#include <stdexcept>

extern "C" __attribute__((noinline)) int far_away(int count) {
  if (count > 0) {
    throw std::runtime_error{"lost"};
  }
  return 0;
}

int main(int argc, char** /*argv*/) {
  return std::async(std::launch::async, far_away, argc).get();
}
