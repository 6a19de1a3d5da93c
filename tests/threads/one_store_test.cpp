// Two threads in one store: the second gets an error, and the first is not disturbed.
#include <gmock/gmock.h>

#include <atomic>
#include <latch>
#include <thread>

#include "tests/runtime/tier_test.h"

namespace backstop::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class OneStore : public TierTest {
 protected:
  Instance instantiate() {
    Linker linker{store};
    linker.define("host", "call_back", [this] { call_back(); });
    return linker.instantiate(load(R"(
      (import "host" "call_back" (func $call_back))
      (table (export "table") 1 externref)
      (func (export "spin") (call $call_back) (loop (br 0)))
      (func (export "sum") (param i64 i64 i64) (result i64)
        (call $call_back)
        (i64.add (local.get 0) (i64.add (local.get 1) (local.get 2)))))"));
  }

  std::function<void()> call_back = [] {};
  Store store{engine};
  Instance guest = instantiate();
  TypedFunc<int64_t(int64_t, int64_t, int64_t)> sum =
      guest.func<int64_t(int64_t, int64_t, int64_t)>("sum");
};

TEST_P(OneStore, RefusesASecondThreadWhileAGuestRuns) {
  std::latch started{1};
  call_back = [&] { started.count_down(); };
  const Table table = guest.table("table");
  const Interrupter interrupter = store.interrupter();
  const std::jthread runner{
      [&] { EXPECT_EQ(trap_of(guest.func("spin").try_call()), TrapKind::interrupted); }};
  started.wait();
  // The host function may not have returned yet.
  while (attempt([&] { return table.get(0); }).ok()) {
    std::this_thread::yield();
  }

  const auto is_refused = ThrowsMessage<UsageError>(HasSubstr("another thread"));
  EXPECT_THAT([&] { sum(1, 2, 3); }, ThrowsMessage<Trap>(HasSubstr("another thread")));
  EXPECT_THAT([&] { static_cast<void>(table.grow(1, Ref{})); }, is_refused);
  EXPECT_THAT([&] { static_cast<void>(Ref::host(store, 1)); }, is_refused);
  EXPECT_THAT([&] { Func(store, [] {}); }, is_refused);
  EXPECT_THAT([&] { store.collect_garbage(); }, is_refused);
  EXPECT_THAT([&] { instantiate(); }, is_refused);
  interrupter.interrupt();
}

TEST_P(OneStore, GivesRacingCallsTheirOwnResultOrATrap) {
  std::atomic<int> returned = 0;
  const auto call_often = [&](int64_t base) {
    for (int64_t round = 0; round < 5000; ++round) {
      if (const Result<int64_t> result = sum.try_call(base, base, round); result.ok()) {
        ASSERT_EQ(result.value(), 2 * base + round);
        ++returned;
      } else {
        ASSERT_THAT(result.failure().message(), HasSubstr("another thread"));
      }
    }
  };
  {
    const std::jthread first{call_often, 1'000'000};
    const std::jthread second{call_often, 2'000'000};
  }
  EXPECT_GT(returned, 0);
  EXPECT_EQ(sum(1, 2, 3), 6);
}

TEST_P(OneStore, LetsAnotherThreadWorkForAResolver) {
  Linker linker{store};
  linker.add_resolver([&](const Module& /*module*/, const Import& /*import*/) {
    std::optional<Extern> made;
    std::thread{[&] { made = Func{store, [] { return 7; }}; }}.join();
    return made;
  });
  const Module module = load(R"((func (export "seven") (import "host" "seven") (result i32)))");
  EXPECT_EQ(linker.instantiate(module).func<int32_t()>("seven")(), 7);
}

TEST_P(OneStore, LetsAnotherThreadWorkForAHostFunction) {
  const Table table = guest.table("table");
  call_back = [&] { std::thread{[&] { table.set(0, Ref::host(store, 5)); }}.join(); };
  EXPECT_EQ(sum(1, 2, 3), 6);
  EXPECT_EQ(std::any_cast<int>(table.get(0).as_host()), 5);
}

BACKSTOP_RUN_ON_EVERY_TIER(OneStore);

}  // namespace
}  // namespace backstop::test
