// Sleeps in a handler, and then throws again.

#include <emscripten.h>
#include <cstdio>
#include <stdexcept>

static void retry(int attempts) {
  for (int attempt = 1;; attempt++) {
    try {
      std::printf("attempt %d\n", attempt);
      throw std::runtime_error("busy");
    } catch (...) {
      emscripten_sleep(2);
      if (attempt == attempts)
        throw;
    }
  }
}

int main() {
  try {
    retry(3);
  } catch (const std::exception& failure) {
    std::printf("gave up: %s\n", failure.what());
  }
}
