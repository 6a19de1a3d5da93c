// Fuel and deadlines.

#include <backstop/budget.h>
#include <backstop/task.h>

#include <chrono>
#include <thread>

#include "tests/api/fixture.h"

namespace backstop::test {
namespace {

using namespace std::chrono_literals;

// It calls in every way, throws, and fills memory. `steps` says how far it has come.
constexpr std::string_view worker_text = R"(
  (type $step (func (param i32) (result i32)))
  (tag $odd)
  (memory 1)
  (table funcref (elem $twice))
  (global $steps (export "steps") (mut i32) (i32.const 0))

  (func $count (global.set $steps (i32.add (global.get $steps) (i32.const 1))))
  (func $twice (type $step) (call $count) (i32.shl (local.get 0) (i32.const 1)))
  (func $forward (type $step) (return_call $twice (local.get 0)))
  (func $check (param i32) (if (i32.and (local.get 0) (i32.const 1)) (then (throw $odd))))

  (func (export "work") (param $rounds i32) (result f64) (local $sum f64)
    (loop $again
      (call $count)
      (try (do (call $check (local.get $rounds))) (catch $odd (call $count)))
      (memory.fill (i32.const 0) (i32.const 1) (i32.and (local.get $rounds) (i32.const 1023)))
      (local.set $sum (f64.add (local.get $sum) (f64.convert_i32_u (i32.add
        (call $forward (local.get $rounds))
        (call_indirect (type $step) (local.get $rounds) (i32.const 0))))))
      (br_if $again (local.tee $rounds (i32.sub (local.get $rounds) (i32.const 1)))))
    (local.get $sum))

  (func (export "spin") (loop $again (br $again)))
)";

constexpr int32_t rounds = 20'000;
constexpr double sum_of_rounds = 2.0 * rounds * (rounds + 1);

struct Worker {
  explicit Worker(Tier tier) : engine{{.tier = tier, .burns_fuel = true}} {}

  Result<double> work() const { return instance.func<double(int32_t)>("work").try_call(rounds); }
  int32_t steps() const { return instance.global("steps").get().i32(); }

  Engine engine;
  Store store{engine};
  Instance instance = Linker{store}.instantiate(Module::from_text(engine, worker_text));
};

BACKSTOP_SUITE_ON_EVERY_TIER(Budgets);

TEST_P(Budgets, FuelRunsOutWhereItDoesInTheInterpreter) {
  for (const uint64_t fuel : {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 1000, 100'003}) {
    Worker reference{Tier::interp};
    Worker worker{GetParam()};
    set_fuel(reference.store, fuel);
    set_fuel(worker.store, fuel);
    const Trap expected = trap_of(reference.work());
    const Trap trap = trap_of(worker.work());
    EXPECT_EQ(trap.kind(), TrapKind::out_of_fuel);
    EXPECT_EQ(trap.backtrace().frames, expected.backtrace().frames) << fuel;
    EXPECT_EQ(worker.steps(), reference.steps()) << fuel;
    EXPECT_EQ(fuel_left(worker.store), 0U);
  }
}

TEST_P(Budgets, ACallNeedsExactlyWhatItBurns) {
  constexpr uint64_t plenty = 1'000'000'000;
  Worker reference{Tier::interp};
  set_fuel(reference.store, plenty);
  EXPECT_EQ(reference.work().value(), sum_of_rounds);
  const uint64_t burnt = plenty - fuel_left(reference.store);

  Worker worker{GetParam()};
  set_fuel(worker.store, burnt);
  EXPECT_EQ(worker.work().value(), sum_of_rounds);
  EXPECT_EQ(fuel_left(worker.store), 0U);
  set_fuel(worker.store, burnt - 1);
  EXPECT_FALSE(worker.work());
}

TEST_P(Budgets, ATaskGoesOnWhereItsFuelRanOut) {
  constexpr uint64_t slice = 997;
  Worker worker{GetParam()};
  set_fuel(worker.store, slice, WhenSpent::suspend);
  Task task{worker.store, [&] { return worker.work(); }};
  int slices = 1;
  for (; task.state() == TaskState::out_of_fuel; ++slices) {
    set_fuel(worker.store, slice, WhenSpent::suspend);
    task.resume();
  }
  EXPECT_EQ(task.result().value(), sum_of_rounds);
  EXPECT_GT(slices, 100);
}

TEST_P(Budgets, FuelNeedsAnEngineThatBurnsIt) {
  EXPECT_ERROR(UsageError, set_fuel(store, 1), "burns_fuel");
}

TEST_P(Budgets, ADeadlineStopsOnlyTheCallsOfItsLife) {
  Worker worker{GetParam()};
  {
    const Deadline deadline{worker.store, 5ms};
    EXPECT_EQ(trap_of(worker.instance.func("spin").try_call()).kind(), TrapKind::interrupted);
    EXPECT_TRUE(deadline.has_passed());
  }
  {
    const Deadline unused{worker.store, 1ms};
    while (!unused.has_passed()) {
      std::this_thread::sleep_for(1ms);
    }
  }
  const Deadline distant{worker.store, 24h};
  EXPECT_EQ(worker.work().value(), sum_of_rounds);
}

TEST_P(Budgets, ADeadlineCanSuspendItsTask) {
  Worker worker{GetParam()};
  Task task{worker.store, [&] {
              const Deadline slice{worker.store, 2ms, WhenSpent::suspend};
              worker.instance.func("spin").call();
            }};
  EXPECT_EQ(task.state(), TaskState::past_deadline);
  EXPECT_EQ(worker.work().value(), sum_of_rounds);

  const Deadline limit{worker.store, 2ms};
  task.resume();
  EXPECT_EQ(trap_of(task.result()).kind(), TrapKind::interrupted);
}

}  // namespace
}  // namespace backstop::test
