#include "emscripten/events/main_loop.h"

#include <utility>

namespace backstop::emscripten {
namespace {

constexpr int32_t milliseconds_in_second = 1000;
constexpr double frames_in_second = 60;

}  // namespace

void MainLoop::start(Task step, int32_t steps_per_second) {
  step_ = std::move(step);
  timing_ = steps_per_second > 0
                ? Timing{Pace::every_milliseconds, milliseconds_in_second / steps_per_second}
                : Timing{Pace::every_frames, 1};
  schedule(0);
}

void MainLoop::cancel() {
  pause();
  step_ = nullptr;
}

void MainLoop::resume() {
  if (exists()) {
    schedule(0);
  }
}

double MainLoop::period() const {
  if (timing_.pace == Pace::every_frames) {
    return timing_.count * (milliseconds_in_second / frames_in_second);
  }
  return timing_.pace == Pace::every_milliseconds ? timing_.count : 0;
}

// The next step is set first, so that this one can cancel it.
void MainLoop::schedule(double milliseconds) {
  events_.set_timer(timer_, after_milliseconds(milliseconds),
                    [this, step = step_](const Instance& instance) {
                      schedule(period());
                      step(instance);
                    });
}

}  // namespace backstop::emscripten
