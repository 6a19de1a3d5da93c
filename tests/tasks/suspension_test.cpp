// Calls that a host function suspends, and what the rest of the store does meanwhile.

#include <backstop/task.h>

#include <coroutine>
#include <deque>
#include <memory>
#include <optional>
#include <thread>

#include "tests/api/fixture.h"

namespace backstop::test {
namespace {

using testing::ElementsAre;

constexpr std::string_view guest_text = R"(
  (import "host" "wait" (func $wait (result i32)))
  (import "host" "make" (func $make (result externref)))
  (import "host" "error" (tag $error (param i32)))

  (func $inner (result i32) (call $wait))
  (func $sum (export "sum") (param $start i32) (result i32)
    (i32.add (local.get $start) (i32.add (call $inner) (call $inner))))

  (func (export "guarded") (result i32)
    (try (result i32)
      (do (call $wait))
      (catch $error (i32.const 1000) (i32.add))))

  (func (export "wait_in_handler") (param i32)
    (try
      (do (throw $error (local.get 0)))
      (catch_all (drop (call $wait)) (rethrow 0))))

  (func (export "hold") (result externref) (local $kept externref)
    (local.set $kept (call $make))
    (drop (call $wait))
    (local.get $kept))

  (func $divide (export "divide") (result i32)
    (i32.div_u (i32.const 1) (call $wait)))

  (func $recurse (export "recurse") (param i32) (result i32)
    (i32.add (call $recurse (local.get 0)) (i32.const 1)))

  (func (export "wait_then_spin")
    (drop (call $wait))
    (loop $again (br $again)))
)";

class Suspension : public OnEveryTier {
 protected:
  Instance make_guest() {
    linker.define("host", "error", error);
    linker.define("host", "make", [this]() -> ExternRef { return Ref::host(store, token); });
    linker.define("host", "wait", [this](Caller& caller) {
      const std::shared_ptr<int> local = token;
      Result<int32_t> result = suspend<int32_t>(
          store, [this](const Resumer<int32_t>& resume) { waiting.push_back(resume); });
      frames_after_waiting = names_in(caller.backtrace());
      return result;
    });
    return instantiate(guest_text);
  }

  bool resume_next(const Result<int32_t>& result) {
    const Resumer<int32_t> resume = waiting.front();
    waiting.pop_front();
    return resume(result);
  }

  Task<int32_t> start_sum(int32_t start) {
    return {store, [this, start] { return guest.func<int32_t(int32_t)>("sum")(start); }};
  }

  Task<> start(const char* name, const std::vector<Value>& arguments = {}) {
    return {store, [=, this] { guest.func(name).call(arguments); }};
  }

  std::shared_ptr<int> token = std::make_shared<int>();
  std::deque<Resumer<int32_t>> waiting;
  std::vector<std::string> frames_after_waiting;
  Tag<int32_t> error{store};
  Instance guest = make_guest();
};
INSTANTIATE_TEST_SUITE_P(, Suspension, testing::ValuesIn(available_tiers()), tier_name);

TEST_P(Suspension, TasksTakeTurnsAndKeepTheirOwnValues) {
  const Task first = start_sum(100);
  const Task second = start_sum(200);
  EXPECT_EQ(first.state(), TaskState::waiting);
  for (const int32_t value : {1, 2, 10, 20}) {
    EXPECT_TRUE(resume_next(value));
  }
  EXPECT_EQ(first.result().value(), 111);
  EXPECT_EQ(second.result().value(), 222);
  EXPECT_THAT(frames_after_waiting, ElementsAre("inner", "sum"));
}

TEST_P(Suspension, AnAnswerCanBeAnException) {
  const Task task{store, [&] { return guest.func<int32_t()>("guarded")(); }};
  resume_next(error(7));
  EXPECT_EQ(task.result().value(), 1007);
}

TEST_P(Suspension, AHandlerRethrowsItsOwnExceptionAfterOthersHaveThrown) {
  const Task first = start("wait_in_handler", {1});
  const Task second = start("wait_in_handler", {2});
  store.collect_garbage();
  resume_next(0);
  resume_next(0);
  EXPECT_EQ(first.result().caught(error), std::tuple{1});
  EXPECT_EQ(second.result().caught(error), std::tuple{2});
}

TEST_P(Suspension, TheCollectorSeesSuspendedFrames) {
  std::optional<Task<ExternRef>> task;
  task.emplace(store, [&] { return guest.func<ExternRef()>("hold")(); });
  store.collect_garbage();
  resume_next(0);
  EXPECT_EQ(std::any_cast<std::shared_ptr<int>>(task->result().value().as_host()), token);
  task.reset();
  store.collect_garbage();
  EXPECT_EQ(token.use_count(), 1);
}

TEST_P(Suspension, ATrapHasTheFramesOfItsTaskAlone) {
  const Task other = start_sum(0);
  const Task task = start("divide");
  waiting.back()(0);
  EXPECT_EQ(trap_of(task.result()).kind(), TrapKind::integer_divide_by_zero);
  EXPECT_THAT(names_in(trap_of(task.result()).backtrace()), ElementsAre("divide"));
  EXPECT_FALSE(other.done());
}

TEST_P(Suspension, DroppingATaskRunsHostDestructors) {
  {
    const Task task = start_sum(0);
    EXPECT_EQ(token.use_count(), 2);
  }
  EXPECT_EQ(token.use_count(), 1);
  EXPECT_FALSE(resume_next(1));

  const Task later = start_sum(1);
  resume_next(2);
  resume_next(3);
  EXPECT_EQ(later.result().value(), 6);
}

TEST_P(Suspension, AnInterruptionStopsTheTaskThatRunsNext) {
  const Task spinning = start("wait_then_spin");
  const Task other = start_sum(1);
  store.interrupter().interrupt();
  resume_next(0);
  EXPECT_EQ(trap_of(spinning.result()).kind(), TrapKind::interrupted);
  resume_next(2);
  resume_next(3);
  EXPECT_EQ(other.result().value(), 6);
}

TEST_P(Suspension, ATaskHasALimitOnItsStack) {
  const Task task{store, [&] { guest.func("recurse").call({0}); }, {.max_stack = 64 << 10}};
  EXPECT_EQ(trap_of(task.result()).kind(), TrapKind::stack_exhausted);
}

TEST_P(Suspension, AnotherThreadCanResume) {
  const Task task = start_sum(1);
  std::thread{[&] { resume_next(2); }}.join();
  resume_next(3);
  EXPECT_EQ(task.result().value(), 6);
}

TEST_P(Suspension, MisuseIsReported) {
  EXPECT_FALSE(can_suspend(store));
  EXPECT_ERROR(UsageError, guest.func("divide").call(), "in a Task");

  Task task = start_sum(0);
  EXPECT_THROW(static_cast<void>(task.result()), UsageError);
  EXPECT_THROW(task.resume(), UsageError);
  const Resumer<int32_t> used = waiting.front();
  resume_next(1);
  EXPECT_ERROR(UsageError, used(1), "already");
}

TEST_P(Suspension, AStoreUnwindsItsTasksWhenItEnds) {
  auto own = std::make_unique<Store>(engine);
  const Task task{*own, [&] {
                    const std::shared_ptr<int> local = token;
                    return suspend<int32_t>(*own,
                                            [&](const auto& resume) { waiting.push_back(resume); });
                  }};
  own.reset();
  EXPECT_EQ(token.use_count(), 1);
  EXPECT_EQ(trap_of(task.result()).kind(), TrapKind::interrupted);
  EXPECT_FALSE(resume_next(1));
}

// What an event loop's own awaitable would be.
struct Later {
  static bool await_ready() { return false; }
  void await_suspend(std::coroutine_handle<> awaiting) const { *handle = awaiting; }
  static int32_t await_resume() { return 42; }

  std::coroutine_handle<>* handle;
};

detail::Detached store_value_of(Task<int32_t>& task, int32_t& value) {
  value = co_await task;
}

TEST_P(Suspension, CoroutinesWaitAndAreWaitedFor) {
  std::coroutine_handle<> handle;
  linker.define("host", "wait", [&] { return await<int32_t>(store, Later{&handle}); });
  const Instance awaiting = instantiate(guest_text);
  Task task{store, [&] { return awaiting.func<int32_t()>("guarded")(); }};
  int32_t value = 0;
  store_value_of(task, value);
  EXPECT_EQ(value, 0);
  handle.resume();
  EXPECT_EQ(value, 42);
}

}  // namespace
}  // namespace backstop::test
