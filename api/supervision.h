// A store's answer to the checkpoints of its running code: it takes samples, and suspends or stops
// a guest whose budget is spent. It also keeps the store's tasks.
#pragma once

#include <backstop/budget.h>

#include <chrono>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "api/alarms.h"
#include "runtime/store/store.h"

namespace backstop::detail {

class TaskCore;

class Supervision final : public rt::Supervisor {
 public:
  // Throws ResourceError.
  explicit Supervision(StoreState& store);
  Supervision(const Supervision&) = delete;
  Supervision& operator=(const Supervision&) = delete;
  ~Supervision() override;

  // For the end of the store.
  void cancel_tasks() noexcept;

  rt::TrapKind on_pause() noexcept override;
  rt::TrapKind on_empty_fuel() noexcept override;
  void on_throw() noexcept override;

  std::list<std::shared_ptr<TaskCore>> tasks;  // Those that are not done.
  TaskCore* running_task = nullptr;            // The innermost.
  WhenSpent when_fuel_is_spent = WhenSpent::trap;
  std::vector<std::function<void()>> throw_observers;

 private:
  void take_sample();

  StoreState& store_;
  std::optional<Alarms::Id> sampling_;
  std::chrono::nanoseconds sampled_until_{};  // By the thread's clock.
};

}  // namespace backstop::detail
