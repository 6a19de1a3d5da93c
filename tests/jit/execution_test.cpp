// Compiled code at work, through the public API.
#include <fmt/format.h>

#include <atomic>
#include <cstdint>
#include <limits>
#include <random>
#include <thread>

#include "tests/api/fixture.h"
#include "tests/generator/isolation.h"

namespace backstop::test {
namespace {

BACKSTOP_SUITE_ON_EVERY_TIER(Division);

template <typename Integer>
std::vector<Integer> interesting_values(size_t random_count) {
  using Limits = std::numeric_limits<Integer>;
  std::vector<Integer> values{3, 5, 6, 7, 10, 14, 641, 1000, Limits::max(), Limits::min() + 1};
  for (int bit = 1; bit < Limits::digits; bit += 5) {
    const Integer power = Integer{1} << bit;
    values.insert(values.end(), {power - 1, power, power + 1, Integer{0} - power});
  }
  std::mt19937_64 random{2};
  while (random_count-- > 0) {
    const auto bits = static_cast<Integer>(random());
    values.push_back((bits >> (random() % Limits::digits)) | 2);
  }
  return values;
}

template <typename Integer>
void expect_division_by_constants(Linker& linker, const Engine& engine) {
  const std::vector<Integer> divisors = interesting_values<Integer>(30);
  std::string text = "(module";
  for (size_t number = 0; number < divisors.size(); ++number) {
    text += fmt::format(R"(
      (func (export "{0}") (param {1}) (result {1} {1})
        ({1}.div_{2} (local.get 0) ({1}.const {3}))
        ({1}.rem_{2} (local.get 0) ({1}.const {3}))))",
                        number, sizeof(Integer) == 4 ? "i32" : "i64",
                        std::is_signed_v<Integer> ? 's' : 'u', divisors[number]);
  }
  const Instance instance = linker.instantiate(Module::from_text(engine, text + ")"));

  for (size_t number = 0; number < divisors.size(); ++number) {
    const auto divide =
        instance.func<std::tuple<Integer, Integer>(Integer)>(std::to_string(number));
    const Integer divisor = divisors[number];
    // The error of a reciprocal is greatest just below the last multiple.
    std::vector<Integer> dividends = interesting_values<Integer>(10);
    const Integer last_multiple = std::numeric_limits<Integer>::max() / divisor * divisor;
    dividends.insert(dividends.end(), {0, last_multiple, last_multiple - 1});
    if (divisor != static_cast<Integer>(-1)) {
      dividends.push_back(std::numeric_limits<Integer>::min());
    }
    for (const Integer dividend : dividends) {
      ASSERT_EQ(divide(dividend), std::tuple(dividend / divisor, dividend % divisor))
          << dividend << " / " << divisor;
    }
  }
}

TEST_P(Division, ByAConstantAgreesWithTheProcessor) {
  expect_division_by_constants<int32_t>(linker, engine);
  expect_division_by_constants<uint32_t>(linker, engine);
  expect_division_by_constants<int64_t>(linker, engine);
  expect_division_by_constants<uint64_t>(linker, engine);
}

BACKSTOP_SUITE_ON_EVERY_TIER(CompiledCode);

TEST_P(CompiledCode, ALongChainOfJoinedConditionsNeedsNoDeepStack) {
  std::string chain;
  for (int link = 0; link < 20'001; ++link) {
    chain += " i32.eqz (i32.lt_u (local.get 0) (local.get 1)) i32.and";
  }
  const Instance instance = instantiate(fmt::format(R"(
    (module
      (func (export "test") (param i32 i32) (result i32)
        local.get 0 {} (if (result i32) (then (i32.const 7)) (else (i32.const 8))))))",
                                                    chain));
  const auto test = instance.func<int32_t(int32_t, int32_t)>("test");
  EXPECT_EQ(test(0, 1), 7);
  EXPECT_EQ(test(1, 2), 8);
}

TEST_P(CompiledCode, TheFirstOfTwoWildLoadsIsTheOneThatTraps) {
  const Instance instance = instantiate(R"(
    (module
      (memory 1)
      (func $get (param i32) (result i32) (i32.load (local.get 0)))
      (func $both (export "both") (param i32) (result i32)
        (i32.add (call $get (local.get 0)) (i32.load offset=4 (local.get 0)))))
  )");
  const Trap trap = trap_of(instance.func<int32_t(int32_t)>("both").try_call(70'000));
  EXPECT_THAT(names_in(trap.backtrace()), testing::ElementsAre("get", "both"));
}

// A processor may make a store in pieces, so only an access that has reached as far vouches for it.
TEST_P(CompiledCode, AStoreAcrossTheEndOfMemoryWritesNothing) {
  const Instance instance = instantiate(R"(
    (module
      (memory 1)
      (func (export "alone") (param $at i32)
        (v128.store (local.get $at) (v128.const i64x2 -1 -1)))
      (func (export "after a shorter load") (param $at i32)
        (drop (i64.load (local.get $at)))
        (v128.store (local.get $at) (v128.const i64x2 -1 -1)))
      (func (export "after a load on another path") (param $at i32)
        (if (i32.eqz (local.get $at)) (then (drop (v128.load (local.get $at)))))
        (v128.store (local.get $at) (v128.const i64x2 -1 -1)))
      (func (export "last word") (result i64) (i64.load (i32.const 65528))))
  )");
  for (const char* name : {"alone", "after a shorter load", "after a load on another path"}) {
    EXPECT_EQ(trap_of(instance.func<void(int32_t)>(name).try_call(65'528)).kind(),
              TrapKind::memory_out_of_bounds);
    EXPECT_EQ(instance.func<int64_t()>("last word")(), 0) << name;
  }
}

// Far more live ranges than the compiler allows itself, so most values stay in the frame.
TEST_P(CompiledCode, ThousandsOfValuesStayLiveAcrossThousandsOfBranches) {
  constexpr int count = 3000;
  std::string locals;
  std::string fill;
  std::string branches;
  std::string sum;
  for (int local = 1; local <= count; ++local) {
    locals += " f64";
    fill += fmt::format("(local.set {} (f64.convert_i32_s (local.get 0))) (local.get 0)", local);
    branches +=
        fmt::format("(if (local.get 0) (then (local.set {0} (f64.neg (local.get {0})))))", local);
    sum += fmt::format("(i32.sub (i32.trunc_f64_s (local.get {}))) (i32.add)", local);
  }
  const Instance instance = instantiate(fmt::format(
      R"((module (func (export "f") (param i32) (result i32) (local {}) {} {} (i32.const 0) {})))",
      locals, fill, branches, sum));
  for (const int32_t argument : {5, 7}) {
    EXPECT_EQ(instance.func<int32_t(int32_t)>("f")(argument), 2 * count * argument);
  }
}

// The guest waits in a catch arm until its loop has been compiled, and then some more.
TEST(Tiering, ALoopInACatchArmIsReplacedAndStillRethrows) {
  const Engine engine;
  Store store{engine};
  Linker linker{store};
  int rounds_left = 10'000;
  linker.define("host", "go_on", [&]() -> int32_t {
    return engine.statistics().loops_compiled == 0 || --rounds_left > 0 ? 1 : 0;
  });
  const Instance instance = linker.instantiate(Module::from_text(engine, R"(
    (module
      (import "host" "go_on" (func $go_on (result i32)))
      (tag $error (param i64))
      (func (export "run") (result i64)
        (try (result i64)
          (do
            (try (do (throw $error (i64.const 42)))
              (catch_all
                (loop $wait (br_if $wait (call $go_on)))
                (rethrow 0)))
            (i64.const 0))
          (catch $error))))
  )"));
  EXPECT_EQ(instance.func<int64_t()>("run")(), 42);
  EXPECT_EQ(engine.statistics().loops_compiled, 1U);
}

// Each loop ends while its entry is being compiled, so one interpreted call meets them all.
TEST(Tiering, EveryLongLoopOfAFunctionGetsAnEntry) {
  constexpr uint64_t loop_count = 40;
  std::atomic<uint64_t> begun = 0;
  std::atomic<uint64_t> left = 0;
  const Engine engine{{.dump_ir = [&](std::string_view listing) {
    if (listing.find("entered at the loop") != std::string_view::npos) {
      for (const uint64_t number = ++begun; left < number;) {
        std::this_thread::yield();
      }
    }
  }}};
  Store store{engine};
  Linker linker{store};
  linker.define("host", "go_on", [&]() -> int32_t { return begun > left ? 0 : 1; });
  linker.define("host", "leave", [&] { ++left; });
  std::string text = R"(
    (import "host" "go_on" (func $go_on (result i32)))
    (import "host" "leave" (func $leave))
    (func (export "run"))";
  for (uint64_t loop = 0; loop < loop_count; ++loop) {
    text += "(loop (br_if 0 (call $go_on))) (call $leave)";
  }
  linker.instantiate(Module::from_text(engine, text + ")")).func("run").call();
  EXPECT_EQ(begun, loop_count);
}

// All functions become hot together, so the fork comes while most of them wait in the queue.
TEST(Tiering, BothSidesOfAForkFinishTheQueueAndEndTheirEngines) {
  constexpr uint64_t chain_length = 300;
  std::string text = "(module (func $f0 (result i32) (i32.const 0))";
  for (uint64_t number = 1; number < chain_length; ++number) {
    text += fmt::format("(func $f{} (result i32) (return_call $f{}))", number, number - 1);
  }
  text += fmt::format("(export \"run\" (func $f{})))", chain_length - 1);

  std::optional<Engine> engine{std::in_place};
  auto store = std::make_unique<Store>(*engine);
  const auto run =
      Linker{*store}.instantiate(Module::from_text(*engine, text)).func<int32_t()>("run");
  const auto run_until_compiled = [&](uint64_t count) {
    while (engine->statistics().functions_compiled < count) {
      run();
    }
  };
  const auto finish = [&] {
    run_until_compiled(chain_length);
    store.reset();
    engine.reset();
    return std::string{"finished"};
  };
  run_until_compiled(1);
  EXPECT_EQ(generator::run_isolated(finish, std::chrono::seconds{60}), "finished");
  EXPECT_EQ(finish(), "finished");
}

TEST(Tiering, AnInterruptionEndsTheCompilationThatAGuestWaitsFor) {
  constexpr int additions = 20'000;
  std::string sum = "(local.get 0)";
  for (int count = 0; count < additions; ++count) {
    sum += "(i32.add (local.get 0))";
  }
  const Engine engine{{.tier = Tier::jit}};
  Store store{engine};
  Linker linker{store};
  linker.define("host", "interrupt", [&] { store.interrupter().interrupt(); });
  const Instance instance = linker.instantiate(Module::from_text(engine, fmt::format(R"(
    (module
      (import "host" "interrupt" (func $interrupt))
      (func $large (export "large") (param i32) (result i32) {})
      (func (export "run") (result i32) (call $interrupt) (call $large (i32.const 1)))))",
                                                                                     sum)));

  EXPECT_EQ(trap_of(instance.func<int32_t()>("run").try_call()).kind(), TrapKind::interrupted);
  EXPECT_EQ(engine.statistics().functions_compiled, 1U);
  EXPECT_EQ(instance.func<int32_t(int32_t)>("large")(1), additions + 1);
}

TEST(Tiering, ThreadsShareCodeWhileItIsCompiledAndLinked) {
  constexpr int functions = 200;
  std::string text = "(module (func $f0 (param i32) (result i32) (local.get 0))";
  for (int number = 1; number <= functions; ++number) {
    text += fmt::format(
        "(func $f{} (param i32) (result i32) (return_call $f{} (i32.add (local.get 0) "
        "(i32.const 1))))",
        number, number - 1);
  }
  text += fmt::format("(export \"run\" (func $f{})))", functions);

  for (const Tier tier : {Tier::jit, Tier::automatic}) {
    const Engine engine{{.tier = tier}};
    const Module module = Module::from_text(engine, text);
    std::atomic<int> wrong = 0;
    const auto work = [&] {
      Store store{engine};
      const auto run = Linker{store}.instantiate(module).func<int32_t(int32_t)>("run");
      for (int32_t round = 0; engine.statistics().functions_compiled < functions; ++round) {
        wrong += run(round) == round + functions ? 0 : 1;
      }
    };
    {
      const std::jthread first{work};
      const std::jthread second{work};
    }
    EXPECT_EQ(wrong, 0);
  }
}

}  // namespace
}  // namespace backstop::test
