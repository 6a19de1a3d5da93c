// The loop of emscripten_set_main_loop: one callback, over and over, as for the frames of a game.
#pragma once

#include <cstdint>
#include <optional>

#include "emscripten/events/event_loop.h"

namespace backstop::emscripten {

class MainLoop {
 public:
  // The numbers are Emscripten's.
  enum class Pace : int32_t { every_milliseconds, every_frames, at_once };
  struct Timing {
    Pace pace = Pace::every_milliseconds;
    int32_t count = 0;
  };

  explicit MainLoop(EventLoop& events) : events_(events), timer_(events.new_timer()) {}

  // With no rate, it follows a screen of 60 Hz.
  void start(Task step, int32_t steps_per_second);
  void cancel();
  void pause() { events_.clear_timer(timer_); }
  void resume();

  bool exists() const { return step_ != nullptr; }
  const Timing& timing() const { return timing_; }
  // From the step after the next.
  void set_timing(Timing timing) { timing_ = timing; }

 private:
  double period() const;
  void schedule(double milliseconds);

  EventLoop& events_;
  TimerId timer_;
  Task step_;
  Timing timing_;
};

}  // namespace backstop::emscripten
