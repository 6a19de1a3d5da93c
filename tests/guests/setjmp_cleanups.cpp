// setjmp in a function with C++ cleanups. Each of several calls leaves different values behind, and
// the cleanup, the handler and the second return of setjmp must see those of the call that failed.

#include <csetjmp>
#include <cstdint>
#include <initializer_list>

#include "tracer.h"

namespace {

enum class Exit { by_throw, by_longjmp };

std::jmp_buf landing;
int failing_step;
Exit failing_exit;

[[gnu::noinline]] int step(int number) {
  if (number == failing_step) {
    throw_if(failing_exit == Exit::by_throw, number);
    std::longjmp(landing, number);
  }
  return opaque(number * number);
}

double seen_by_cleanup[2];

// The destructor prints nothing: in the Wasm encodings clang also runs it as a jump arrives.
struct Progress {
  ~Progress() {
    seen_by_cleanup[0] = whole;
    seen_by_cleanup[1] = fraction;
  }
  int whole = 0;
  double fraction = 0;
};

// The cleanup's object is older than the setjmp, so a jump skips no destructor.
[[gnu::noinline]] void with_cleanup() {
  Progress progress;
  volatile int reached = 0;
  if (setjmp(landing) != 0) {
    // After a jump only volatile locals have a defined value.
    progress.whole = -reached;
    progress.fraction = 0;
    return;
  }
  reached = 1;
  progress.whole = step(1);
  reached = 2;
  progress.fraction = step(2) / 8.0;
  reached = 3;
  progress.whole += step(3);
  reached = 4;
  progress.fraction *= step(4);
}

[[gnu::noinline]] void with_handler() {
  volatile int reached = 0;
  if (setjmp(landing) != 0) {
    std::printf("jumped from step %d\n", reached);
    return;
  }
  int64_t wide = -1;
  const char* label = "nothing";
  try {
    reached = 1;
    wide = int64_t{step(1)} << 40;
    label = "one";
    reached = 2;
    wide += step(2);
    label = "two";
    reached = 3;
    wide *= step(3);
    label = "three";
    reached = 4;
    step(4);
    label = "all";
  } catch (int number) {
    std::printf("step %d threw; ", number);
  }
  std::printf("done: %s, %lld\n", label, static_cast<long long>(wide));
}

}  // namespace

int main() {
  for (const Exit exit : {Exit::by_throw, Exit::by_longjmp}) {
    failing_exit = exit;
    for (failing_step = 1; failing_step <= 5; ++failing_step) {
      try {
        with_cleanup();
      } catch (int number) {
        std::printf("step %d threw past the cleanup\n", number);
      }
      std::printf("the cleanup saw %g and %g\n", seen_by_cleanup[0], seen_by_cleanup[1]);
      with_handler();
    }
  }
}
