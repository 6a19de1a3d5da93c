// What lies behind a Task. Its store keeps it from when it starts until it is done.
//
// Whoever switches stacks holds the store's turn, and whoever arrives goes on with that turn.
#pragma once

#include <backstop/task.h>

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "api/deadline_state.h"
#include "runtime/exec/fiber.h"

namespace backstop::detail {

class TaskCore {
 public:
  // Throws ResourceError.
  static std::shared_ptr<TaskCore> make(StoreState& store, std::function<void()> body,
                                        TaskOptions options);

  // Unless it is done.
  const std::shared_ptr<TaskCore>& share() const { return *place_; }

  TaskState state() const { return state_; }
  // Whether a call is running on one of the stacks that have led to this one.
  bool is_within_call() const { return is_within_call_; }

  // Runs it until it is next suspended or done. `deliver` first gives it its answer.
  void resume(const std::function<void()>& deliver = nullptr);
  // Unwinds it now or, if it is running, when it is next suspended.
  void cancel() noexcept;
  void when_done(std::function<void()> callback) { when_done_ = std::move(callback); }

  // As their namesakes in task.h.
  Ticket begin_wait();
  bool wait();
  void abandon_wait() { is_expecting_ = false; }
  bool answer(uint64_t ticket, const std::function<void()>& deliver);

  // On the task, from the supervisor. False if it is cancelled.
  bool pause(TaskState reason) noexcept;

  void add_deadline(const std::shared_ptr<DeadlineState>& deadline);

 private:
  std::shared_ptr<TaskCore> run(StoreState& store) noexcept;
  std::shared_ptr<TaskCore> finish(StoreState& store) noexcept;
  void enter(StoreState& store) noexcept;
  void set_deadlines(bool are_armed) noexcept;
  void announce_end();

  StoreId store_;
  std::list<std::shared_ptr<TaskCore>>::iterator place_;
  std::optional<rt::Fiber> fiber_;
  std::function<void()> on_switch_;
  std::function<void()> when_done_;
  std::vector<std::weak_ptr<DeadlineState>> deadlines_;
  TaskState state_ = TaskState::running;
  uint64_t last_ticket_ = 0;
  bool is_expecting_ = false;  // An answer to the last ticket.
  bool is_cancelled_ = false;
  bool is_within_call_ = false;
};

}  // namespace backstop::detail
