// Everything that threads may share, used by several at once. The results are checked here, and
// ThreadSanitizer checks the way to them.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <functional>
#include <latch>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "tests/runtime/tier_test.h"

namespace backstop::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr int32_t thread_count = 4;

// Starts `work(number)` on each thread at the same moment, and waits for all.
void run_together(const std::function<void(int32_t)>& work) {
  std::latch start{thread_count};
  std::vector<std::jthread> threads;
  threads.reserve(thread_count);
  for (int32_t number = 0; number < thread_count; ++number) {
    threads.emplace_back([&, number] {
      start.arrive_and_wait();
      work(number);
    });
  }
}

// `count(n)` gives n, by way of n rethrown exceptions. `load` and `spin` are for traps.
constexpr std::string_view counter = R"((module
  (import "host" "tick" (func $tick (result i32)))
  (memory 1)
  (table funcref (elem $throw))
  (tag $one (param i32))
  (func $throw (throw $one (i32.const 1)))
  (func $catch (result i32)
    (try (result i32)
      (do (try (do (call_indirect (i32.const 0))) (catch_all (rethrow 0))) (unreachable))
      (catch $one)))
  (func (export "count") (param $left i32) (result i32)
    (local $sum i32)
    (loop $again
      (local.set $sum (i32.add (local.get $sum) (call $catch)))
      (br_if $again (local.tee $left (i32.sub (local.get $left) (i32.const 1)))))
    (local.get $sum))
  (func (export "until_told") (result i32)
    (local $sum i32)
    (loop $again
      (local.set $sum (i32.add (local.get $sum) (call $catch)))
      (br_if $again (call $tick)))
    (local.get $sum))
  (func (export "load") (param i32) (result i32) (i32.load (local.get 0)))
  (func (export "spin") (drop (call $tick)) (loop $again (drop (call $catch)) (br $again)))))";

template <typename Tick>
Instance instantiate(Store& store, const Module& module, Tick tick) {
  Linker linker{store};
  linker.define("host", "tick", tick);
  return linker.instantiate(module);
}

Instance instantiate(Store& store, const Module& module) {
  return instantiate(store, module, [] { return 0; });
}

// `run(x)` gives x + `length`, through a chain of that many functions, each padded with `filler`.
std::string chain(int32_t length, std::string_view filler = "") {
  std::string text = "(func $f0 (param i32) (result i32) (local.get 0))";
  for (int32_t number = 1; number <= length; ++number) {
    text += fmt::format(
        "(func $f{} (param i32) (result i32) {} (i32.add (call $f{} (local.get 0)) (i32.const 1)))",
        number, filler, number - 1);
  }
  return text + fmt::format("(export \"run\" (func $f{}))", length);
}

int32_t run_chain(const Engine& engine, const Module& module, int32_t argument) {
  Store store{engine};
  return Linker{store}.instantiate(module).func<int32_t(int32_t)>("run")(argument);
}

class ThreadsTest : public TierTest {
 protected:
  const std::vector<uint8_t> counter_binary = wat_to_wasm(counter);
};

TEST_P(ThreadsTest, FirstCallsMeetInTheSameFunctions) {
  constexpr int32_t length = 100;
  const std::vector<uint8_t> binary = wat_to_wasm(chain(length));
  for (int round = 0; round < 10; ++round) {
    const Module module = Module::from_bytes(engine, binary);
    run_together(
        [&](int32_t number) { EXPECT_EQ(run_chain(engine, module, number), number + length); });
  }
}

TEST_P(ThreadsTest, ALoopChangesTierWhileOthersRunIt) {
  const Module module = Module::from_bytes(engine, counter_binary);
  const bool compiles_loops = GetParam() == Tier::automatic || GetParam() == Tier::stress;
  run_together([&](int32_t /*number*/) {
    int32_t ticks = 0;
    int32_t ticks_left = 5000;
    Store store{engine};
    const Instance instance = instantiate(store, module, [&] {
      ++ticks;
      const bool is_waiting = compiles_loops && engine.statistics().loops_compiled == 0;
      return is_waiting ? 1 : --ticks_left;
    });
    const int32_t sum = instance.func<int32_t()>("until_told")();
    EXPECT_EQ(sum, ticks);
  });
}

TEST_P(ThreadsTest, TrapsAreWalkedWhileOtherCodeComesAndGoes) {
  const Module shared = Module::from_bytes(engine, counter_binary);
  run_together([&](int32_t number) {
    for (int round = 0; round < 50; ++round) {
      Store store{engine};
      const Instance instance =
          instantiate(store, number % 2 == 0 ? shared : Module::from_bytes(engine, counter_binary));
      const auto result = instance.func<int32_t(int32_t)>("load").try_call(-1);
      ASSERT_EQ(trap_of(result), TrapKind::memory_out_of_bounds);
      EXPECT_EQ(result.failure().trap()->backtrace().frames.size(), 1U);
    }
  });
}

TEST_P(ThreadsTest, ModulesAndEnginesAreDroppedWhileTheyAreCompiled) {
  constexpr int32_t enough_to_be_hot = 2000;
  run_together([&](int32_t number) {
    for (int round = 0; round < 20; ++round) {
      const Engine used = number % 2 == 0 ? engine : Engine{{.tier = GetParam()}};
      Store store{used};
      const Instance instance = instantiate(store, Module::from_bytes(used, counter_binary));
      EXPECT_EQ(instance.func<int32_t(int32_t)>("count")(enough_to_be_hot), enough_to_be_hot);
    }
  });
}

TEST_P(ThreadsTest, EqualTypesMatchWhileTheyComeAndGo) {
  const std::vector<uint8_t> exporter = wat_to_wasm(R"(
    (func (export "f") (param i64 f32 i64) (result i64) (i64.add (local.get 0) (local.get 2))))");
  const std::vector<uint8_t> importer = wat_to_wasm(R"(
    (import "other" "f" (func $f (param i64 f32 i64) (result i64)))
    (table funcref (elem $f))
    (func (export "run") (result i64)
      (call_indirect (param i64 f32 i64) (result i64)
        (i64.const 3) (f32.const 0) (i64.const 4) (i32.const 0))))");
  run_together([&](int32_t /*number*/) {
    for (int round = 0; round < 100; ++round) {
      Store store{engine};
      Linker linker{store};
      linker.define_instance("other", linker.instantiate(Module::from_bytes(engine, exporter)));
      EXPECT_EQ(linker.instantiate(Module::from_bytes(engine, importer)).func<int64_t()>("run")(),
                7);
    }
  });
}

TEST_P(ThreadsTest, ALargeModuleIsValidatedInParallel) {
  // About 700 KiB of code, which makes three batches.
  constexpr int32_t length = 300;
  std::string filler;
  for (int count = 0; count < 120; ++count) {
    filler += "(drop (v128.const i64x2 1 2))";
  }
  const std::string text = chain(length, filler);
  EXPECT_EQ(run_chain(engine, load(text), 1), 1 + length);
  EXPECT_THAT([&] { load("(func $first i32.add)" + text + "(func $last i32.add)"); },
              ThrowsMessage<InvalidModule>(HasSubstr("first")));
}

TEST_P(ThreadsTest, AllIsCompiledOnceThoughManyInstantiate) {
  constexpr int32_t length = 200;
  const bool compiles = GetParam() != Tier::interp;
  const Engine eager{{.tier = GetParam(), .compile_all = compiles}};
  const Module module = Module::from_text(eager, chain(length));
  run_together(
      [&](int32_t number) { EXPECT_EQ(run_chain(eager, module, number), number + length); });
  EXPECT_EQ(eager.statistics().functions_compiled, compiles ? length + 1U : 0U);
}

TEST_P(ThreadsTest, AnotherThreadInterruptsARunningGuest) {
  const Engine interruptible{{.tier = GetParam(), .interruptible_loops = true}};
  const Module module = Module::from_bytes(interruptible, counter_binary);
  run_together([&](int32_t /*number*/) {
    Store store{interruptible};
    std::jthread stopper;
    const Instance instance = instantiate(store, module, [&] {
      stopper = std::jthread{[interrupter = store.interrupter()] { interrupter.interrupt(); }};
      return 0;
    });
    for (int round = 0; round < 10; ++round) {
      EXPECT_EQ(trap_of(instance.func("spin").try_call()), TrapKind::interrupted);
      EXPECT_EQ(instance.func<int32_t(int32_t)>("count")(100), 100);
    }
  });
}

TEST_P(ThreadsTest, InterruptionsRaceWithCallsAndWithTheEndOfTheStore) {
  const Module module = Module::from_bytes(engine, counter_binary);
  for (int round = 0; round < 10; ++round) {
    auto store = std::make_unique<Store>(engine);
    const auto count = instantiate(*store, module).func<int32_t(int32_t)>("count");
    const std::jthread pest{[interrupter = store->interrupter()](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        interrupter.interrupt();
        std::this_thread::yield();
        interrupter.cancel();
      }
    }};
    EXPECT_GE(store->interrupt_descriptor(), 0);
    for (int call = 0; call < 50; ++call) {
      const Result<int32_t> result = count.try_call(10);
      if (result.ok()) {
        EXPECT_EQ(result.value(), 10);
      } else {
        EXPECT_EQ(trap_of(result), TrapKind::interrupted);
      }
    }
    store.reset();
  }
}

TEST_P(ThreadsTest, ReferencesAreDroppedElsewhereWhileTheStoreCollects) {
  const auto token = std::make_shared<int>();
  Store store{engine};
  std::vector<Ref> references;
  while (references.size() < 2000) {
    references.push_back(Ref::host(store, token));
  }
  const std::jthread dropper{[held = std::move(references)]() mutable { held.clear(); }};
  while (token.use_count() > 1) {
    store.collect_garbage();
  }
}

TEST_P(ThreadsTest, AStoreMovesFromThreadToThread) {
  Store store{engine};
  const auto count = instantiate(store, Module::from_bytes(engine, counter_binary))
                         .func<int32_t(int32_t)>("count");
  std::mutex turn;
  run_together([&](int32_t /*number*/) {
    for (int round = 0; round < 20; ++round) {
      const std::scoped_lock lock{turn};
      EXPECT_EQ(count(500), 500);
    }
  });
}

BACKSTOP_RUN_ON_EVERY_TIER(ThreadsTest);

}  // namespace
}  // namespace backstop::test
