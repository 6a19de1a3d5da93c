// Calls that can be suspended. A *task* runs host code, and the calls that it makes, on a stack of
// its own. A host function can leave that stack, and the host comes back to it later.
//
//   linker.define("env", "fetch", [&](Caller& caller, int32_t key) {
//     return suspend<int32_t>(caller.store(), [&](Resumer<int32_t> resume) { db.get(key, resume);
//     });
//   });
//   Task task{store, [&] { return handle(request); }};  // Returns at the first `fetch`.
//
// Meanwhile the store can run other calls and tasks. Starting, resuming or dropping a task counts
// as a call, so any one thread at a time may do it.
#pragma once

#include <backstop/detail/handle.h>
#include <backstop/result.h>

#include <concepts>
#include <coroutine>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace backstop {

class Store;

namespace detail {

class TaskCore;

/// One wait of one task. It does not keep the task alive.
struct Ticket {
  TaskCore* task = nullptr;
  std::uint64_t number = 0;
};

Ticket begin_wait(Store& store);
/// Leaves the task's stack unless it has its answer already. False if the task was dropped.
bool wait(Ticket ticket);
void abandon_wait(Ticket ticket) noexcept;
std::shared_ptr<TaskCore> share_task(Ticket ticket) noexcept;
/// Has `deliver` write the answer, and runs the task. False if that has ended without one.
bool answer(Ticket ticket, const std::function<void()>& deliver);

/// Room for the result of a wait. Unlike a `std::optional`, g++ does not clear it first, which
/// would take a tenth of a suspension.
template <typename T>
class Answer {
 public:
  Answer() {}  // NOLINT(modernize-use-equals-default): the union would have it deleted.
  Answer(const Answer&) = delete;
  Answer& operator=(const Answer&) = delete;
  ~Answer() {
    if (is_given_) {
      std::destroy_at(&result);
    }
  }

  void give(Result<T>&& given) {
    std::construct_at(&result, std::move(given));
    is_given_ = true;
  }
  [[nodiscard]] bool is_given() const { return is_given_; }

  union {
    Result<T> result;
  };

 private:
  bool is_given_ = false;
};

template <typename T>
struct Unwrapped {
  using Type = T;
};
template <typename T>
struct Unwrapped<Result<T>> {
  using Type = T;
};

/// An eager coroutine that frees itself.
struct Detached {
  struct promise_type {  // NOLINT(readability-identifier-naming): the language's name.
    // NOLINTBEGIN(readability-convert-member-functions-to-static)
    Detached get_return_object() noexcept { return {}; }
    std::suspend_never initial_suspend() noexcept { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() noexcept {}
    [[noreturn]] void unhandled_exception() noexcept { std::terminate(); }
    // NOLINTEND(readability-convert-member-functions-to-static)
  };
};

}  // namespace detail

/// Where a task stands.
enum class TaskState : std::uint8_t {
  /// Its code is running, or has resumed another task.
  running,
  /// It is in `suspend`, until its `Resumer` is called.
  waiting,
  /// It has used up the store's fuel, with `WhenSpent::suspend`. `resume` lets it go on.
  out_of_fuel,
  /// Likewise for a `Deadline`.
  past_deadline,
  /// It has its result.
  done,
};

/// Settings for one task.
struct TaskOptions {
  /// Bytes of stack for guest frames, or 0 for the store's `max_stack`. Host code has 512 KiB more.
  /// Only the pages that are touched take memory.
  std::uint64_t max_stack = 0;
  /// If set, is called each time that the task is entered or left. It must not throw.
  std::function<void()> on_switch = nullptr;
};

/// The part of a `Task` that does not depend on the type of its result.
class AnyTask {
 public:
  AnyTask(AnyTask&&) noexcept = default;
  AnyTask& operator=(AnyTask&& other) noexcept;

  /// Unless it is done, unwinds it as an interruption would, so that host destructors run. Its
  /// store does the same when it is destroyed first.
  ~AnyTask();

  /// Where it stands. This and the rest throw `UsageError` for a task that was moved from.
  [[nodiscard]] TaskState state() const;

  /// Whether it has its result.
  [[nodiscard]] bool done() const { return state() == TaskState::done; }

  /// Goes on with a task that is `out_of_fuel` or `past_deadline`. Throws `UsageError` otherwise.
  void resume();

  /// Has `callback` called once, when it is done or else now. It replaces any earlier one.
  void when_done(std::function<void()> callback);

 protected:
  AnyTask() = default;
  void start(Store& store, std::function<void()> body, TaskOptions options);
  void require_done() const;

 private:
  [[nodiscard]] detail::TaskCore& core() const;

  std::shared_ptr<detail::TaskCore> core_;
};

/// Host code that runs on a stack of its own, and ends in a `Result<T>`. A coroutine can `co_await`
/// it for the value.
template <typename T = void>
class [[nodiscard]] Task : public AnyTask {
 public:
  /// Runs `body`, which returns a `T` or a `Result<T>`, until it is first suspended or done. Throws
  /// `ResourceError` if the system refuses the stack.
  template <std::invocable Body>
  Task(Store& store, Body body, TaskOptions options = {}) {
    const auto shared = std::make_shared<Shared<Body>>(std::move(body));
    result_ = {shared, &shared->result};
    start(
        store, [shared] { shared->run(); }, std::move(options));
  }

  /// What `body` returned or threw. Throws `UsageError` unless it is done.
  const Result<T>& result() const {
    require_done();
    return **result_;  // NOLINT(bugprone-unchecked-optional-access): it is done.
  }

  [[nodiscard]] bool await_ready() const { return done(); }
  void await_suspend(std::coroutine_handle<> awaiting) {
    when_done([awaiting] { awaiting.resume(); });
  }
  T await_resume() const { return result().value(); }  // NOLINT(modernize-use-nodiscard)

 private:
  template <typename Body>
  struct Shared {
    explicit Shared(Body action) : body(std::move(action)) {}

    void run() {
      if constexpr (std::is_same_v<std::invoke_result_t<Body&>, Result<T>>) {
        Result<Result<T>> outer = attempt(body);
        result = outer ? std::move(outer).value() : Result<T>{outer.failure()};
      } else {
        result = attempt([this]() -> T { return body(); });
      }
    }

    Body body;
    std::optional<Result<T>> result;
  };

  std::shared_ptr<const std::optional<Result<T>>> result_;
};

template <std::invocable Body>
Task(Store&, Body, TaskOptions = {})
    -> Task<typename detail::Unwrapped<std::invoke_result_t<Body&>>::Type>;

/// The means to give one `suspend` its result. It can be copied and kept as a callback.
template <typename T = void>
class Resumer {
 public:
  /// Makes that `suspend` return `result`, which may be a value, an `Exception` or a `Trap`, and
  /// runs the task until it is next suspended or done. Returns false, and does nothing, if the task
  /// has been dropped. Throws `UsageError` if it has had its result already.
  bool operator()(Result<T> result) const {
    return detail::answer({task_.get(), number_}, [&] { answer_->give(std::move(result)); });
  }
  bool operator()() const requires std::is_void_v<T> { return (*this)(Result<>{}); }

  Resumer(detail::Ticket ticket, detail::Answer<T>& answer)
      : number_(ticket.number), task_(detail::share_task(ticket)), answer_(&answer) {}

  // Moving copies, so that no resumer is ever empty.
  Resumer(const Resumer&) = default;
  Resumer& operator=(const Resumer&) = default;
  ~Resumer() = default;

 private:
  // Side by side, the two plain words would be copied as one vector, which stalls.
  std::uint64_t number_;
  std::shared_ptr<detail::TaskCore> task_;
  detail::Answer<T>* answer_;  // On the task's stack, while it waits.
};

/// Whether the code that asks is running in a task of `store`.
bool can_suspend(const Store& store);

/// Hands a `Resumer<T>` to `begin`, and suspends the running task until that is called. If `begin`
/// calls it at once, the task just goes on. In a task that is dropped, the result is a trap of kind
/// `interrupted`. Throws `UsageError` unless `can_suspend`.
template <typename T = void, std::invocable<Resumer<T>> Begin>
[[gnu::always_inline]] inline Result<T> suspend(Store& store, Begin&& begin) {
  detail::Answer<T> answer;
  const detail::Ticket ticket = detail::begin_wait(store);
  try {
    std::forward<Begin>(begin)(Resumer<T>{ticket, answer});
  } catch (...) {
    detail::abandon_wait(ticket);
    throw;
  }
  if (!detail::wait(ticket) || !answer.is_given()) {
    return Trap{TrapKind::interrupted};
  }
  return std::move(answer.result);
}

namespace detail {

template <typename T, typename Awaitable>
Detached relay(Awaitable awaitable, Resumer<T> resume) {
  std::optional<Result<T>> result;
  try {
    if constexpr (std::is_void_v<T>) {
      co_await std::move(awaitable);
      result.emplace();
    } else {
      result.emplace(co_await std::move(awaitable));
    }
  } catch (...) {
    result.emplace(Failure::current());
  }
  resume(std::move(*result));
}

}  // namespace detail

/// Suspends the running task until `co_await awaitable` gives a `T` or throws. So a host function
/// can wait for a coroutine of any library.
template <typename T = void, typename Awaitable>
Result<T> await(Store& store, Awaitable awaitable) {
  return suspend<T>(
      store, [&](const Resumer<T>& resume) { detail::relay<T>(std::move(awaitable), resume); });
}

}  // namespace backstop
