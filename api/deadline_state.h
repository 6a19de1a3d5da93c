// What lies behind a Deadline. It is *armed* while the code that it concerns may be running:
// always, unless it was made in a task, and then while that task is not suspended.
#pragma once

#include <backstop/budget.h>
#include <backstop/engine.h>

#include <atomic>
#include <memory>
#include <optional>

#include "api/alarms.h"
#include "api/interruption.h"

namespace backstop::detail {

class DeadlineState {
 public:
  DeadlineState(const Engine& engine, std::shared_ptr<Interruption> store,
                Alarms::Clock::time_point time, WhenSpent when_spent)
      : engine_(engine), store_(std::move(store)), time_(time), when_spent_(when_spent) {}
  DeadlineState(const DeadlineState&) = delete;
  DeadlineState& operator=(const DeadlineState&) = delete;
  ~DeadlineState() { disarm(); }

  bool has_passed() const { return Alarms::Clock::now() >= time_; }

  // Throws ResourceError.
  void arm();
  void disarm();

 private:
  void ring();

  Engine engine_;
  std::shared_ptr<Interruption> store_;
  Alarms::Clock::time_point time_;
  WhenSpent when_spent_;
  std::optional<Alarms::Id> alarm_;
  std::atomic<bool> has_rung_ = false;
  bool has_suspended_ = false;
};

}  // namespace backstop::detail
