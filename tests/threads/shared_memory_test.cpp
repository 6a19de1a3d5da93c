// One memory in the stores of several threads: the memory model, waiting, and growth.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>
#include <cstring>
#include <future>
#include <thread>

#include "tests/runtime/tier_test.h"

namespace backstop::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr uint64_t most_pages = 300;

class Shared : public TierTest {
 protected:
  Module load_with_memory(std::string_view functions) const {
    return load(
        fmt::format(R"((import "env" "memory" (memory 1 {} shared)) {})", most_pages, functions));
  }

  Instance instantiate(Store& store, const Module& module) const {
    Linker linker{store};
    linker.define("env", "memory", memory.in(store));
    return linker.instantiate(module);
  }

  // Calls an export on a new thread, in a store of its own.
  std::future<int32_t> start(const Module& module, const std::string& name, int32_t argument = 0) {
    return std::async(std::launch::async, [this, module, name, argument] {
      Store store{engine};
      return instantiate(store, module).func<int32_t(int32_t)>(name)(argument);
    });
  }

  SharedMemory memory{engine, {.min = 1, .max = most_pages}};
};

// Two threads run a million rounds, each with fresh cells $x and $y, and note what they have read.
class Litmus : public Shared {
 protected:
  static constexpr uint32_t rounds = 1'000'000;
  static constexpr uint32_t row = 4 << 20;

  struct Seen {
    int32_t first;
    int32_t second;
  };

  // Each side is code that gives an i32.
  uint32_t count(std::string_view first, std::string_view second, bool (*is_forbidden)(Seen)) {
    const Module module =
        load_with_memory(meeting + side("first", first, 2 * row) + side("second", second, 3 * row));
    EXPECT_TRUE(memory.grow(most_pages - 1));
    std::future<int32_t> other = start(module, "first");
    start(module, "second").get();
    other.get();

    uint32_t forbidden = 0;
    for (uint32_t round = 0; round < rounds; ++round) {
      const auto noted = [&](uint32_t offset) {
        int32_t value = 0;
        std::memcpy(&value, &memory.bytes()[first_cell + offset + round * sizeof value],
                    sizeof value);
        return value;
      };
      forbidden += is_forbidden({noted(2 * row), noted(3 * row)}) ? 1 : 0;
    }
    return forbidden;
  }

 private:
  static constexpr uint32_t first_cell = 1024;

  // The two meet every 16 rounds, so that they run the same rounds at the same time.
  static constexpr const char* meeting = R"(
    (func $meet (param $goal i32) (local $spins i32) (local $seen i32)
      (drop (i32.atomic.rmw.add (i32.const 0) (i32.const 1)))
      (if (i32.atomic.load (i32.const 4))
        (then (drop (memory.atomic.notify (i32.const 0) (i32.const 1)))))
      (loop $again
        (local.set $seen (i32.atomic.load (i32.const 0)))
        (if (i32.ge_u (local.get $seen) (local.get $goal)) (then (return)))
        (br_if $again
          (i32.lt_u (local.tee $spins (i32.add (local.get $spins) (i32.const 1))) (i32.const 5000)))
        (drop (i32.atomic.rmw.add (i32.const 4) (i32.const 1)))
        (drop (memory.atomic.wait32 (i32.const 0) (local.get $seen) (i64.const -1)))
        (drop (i32.atomic.rmw.sub (i32.const 4) (i32.const 1)))
        (br $again))))";

  static std::string side(std::string_view name, std::string_view code, uint32_t notes) {
    return fmt::format(R"(
      (func (export "{0}") (param $round i32) (result i32) (local $x i32) (local $y i32)
        (loop $next
          (if (i32.eqz (i32.and (local.get $round) (i32.const 15)))
            (then (call $meet (i32.add (i32.shr_u (local.get $round) (i32.const 3)) (i32.const 2)))))
          (local.set $x (i32.add (i32.shl (local.get $round) (i32.const 2)) (i32.const {2})))
          (local.set $y (i32.add (local.get $x) (i32.const {3})))
          (i32.store offset={4} (local.get $x) (block (result i32) {1}))
          (local.set $round (i32.add (local.get $round) (i32.const 1)))
          (br_if $next (i32.lt_u (local.get $round) (i32.const {5}))))
        (i32.const 0)))",
                       name, code, first_cell, row, notes, rounds);
  }
};

TEST_P(Litmus, NoMessageArrivesBeforeItsData) {
  const auto lacks_data = [](Seen seen) { return seen.second == 1; };
  EXPECT_EQ(
      count(R"((i32.store (local.get $x) (i32.const 2))
                     (i32.atomic.store (local.get $y) (i32.const 1))
                     (i32.const 0))",
            "(i32.add (i32.atomic.load (local.get $y)) (i32.load (local.get $x)))", lacks_data),
      0U);
}

constexpr auto sees_neither_store = [](auto seen) { return seen.first == 0 && seen.second == 0; };

TEST_P(Litmus, NoAtomicStoreIsBufferedPastALoad) {
  EXPECT_EQ(
      count("(i32.atomic.store (local.get $x) (i32.const 1)) (i32.atomic.load (local.get $y))",
            "(i32.atomic.store (local.get $y) (i32.const 1)) (i32.atomic.load (local.get $x))",
            sees_neither_store),
      0U);
}

TEST_P(Litmus, NoStoreIsBufferedPastAFence) {
  EXPECT_EQ(count("(i32.store (local.get $x) (i32.const 1)) atomic.fence (i32.load (local.get $y))",
                  "(i32.store (local.get $y) (i32.const 1)) atomic.fence (i32.load (local.get $x))",
                  sees_neither_store),
            0U);
}

TEST_P(Shared, LosesNoUpdate) {
  const Module module = load_with_memory(R"(
    (func (export "count") (param $left i32) (result i32) (local $seen i32)
      (loop $next
        (drop (i32.atomic.rmw.add (i32.const 0) (i32.const 1)))
        (local.set $seen (i32.atomic.rmw.xor (i32.const 4) (local.get $left)))
        (loop $retry
          (local.set $seen (i32.atomic.load (i32.const 8)))
          (br_if $retry (i32.ne (local.get $seen)
            (i32.atomic.rmw.cmpxchg (i32.const 8)
              (local.get $seen) (i32.add (local.get $seen) (i32.const 1))))))
        (br_if $next (local.tee $left (i32.sub (local.get $left) (i32.const 1)))))
      (local.get $seen))
    (func (export "read") (param i32) (result i32) (i32.load (local.get 0))))");
  constexpr int32_t rounds = 200'000;
  std::future<int32_t> other = start(module, "count", rounds);
  start(module, "count", rounds).get();
  other.get();
  EXPECT_EQ(start(module, "read", 0).get(), 2 * rounds);
  EXPECT_EQ(start(module, "read", 4).get(), 0);
  EXPECT_EQ(start(module, "read", 8).get(), 2 * rounds);
}

constexpr std::string_view waiting = R"(
  (func (export "wait") (param i32) (result i32)
    (memory.atomic.wait32 (local.get 0) (i32.const 0) (i64.const -1))))";

TEST_P(Shared, WakesOnlyThoseAtTheAddressAndNoMoreThanAsked) {
  const Module module = load_with_memory(waiting);
  constexpr int32_t elsewhere = 61 * 4;  // It has the same bucket as 0.
  std::array waiters{start(module, "wait"), start(module, "wait"),
                     start(module, "wait", elsewhere)};
  for (uint32_t woken = 0; woken < 2;) {
    const uint32_t now = memory.notify(0, 1);
    ASSERT_LE(now, 1U);
    woken += now;
  }
  EXPECT_EQ(waiters[0].get(), 0);
  EXPECT_EQ(waiters[1].get(), 0);
  EXPECT_EQ(memory.notify(0, 1), 0U);
  while (memory.notify(elsewhere, 1) == 0) {
    std::this_thread::yield();
  }
  EXPECT_EQ(waiters[2].get(), 0);
}

TEST_P(Shared, LetsAnInterruptionEndAWait) {
  Store store{engine};
  const auto wait = instantiate(store, load_with_memory(waiting)).func<int32_t(int32_t)>("wait");
  const std::jthread interrupter{[handle = store.interrupter()] {
    std::this_thread::sleep_for(std::chrono::milliseconds{20});
    handle.interrupt();
  }};
  EXPECT_EQ(trap_of(wait.try_call(0)), TrapKind::interrupted);
  EXPECT_EQ(memory.notify(0, 1), 0U);
}

// The reader has only plain loads, so nothing prompts it to look at the size again.
TEST_P(Shared, ShowsGrowthToAThreadThatIsRunning) {
  const Module module = load_with_memory(R"(
    (func (export "follow") (param i32) (result i32) (local $address i32)
      (i32.atomic.store (i32.const 4) (i32.const 1))
      (loop $spin (br_if $spin (i32.eqz (local.tee $address (i32.load (i32.const 0))))))
      (i32.add (i32.load (local.get $address)) (memory.size)))
    (func (export "lead") (param i32) (result i32)
      (loop $spin (br_if $spin (i32.eqz (i32.atomic.load (i32.const 4)))))
      (drop (memory.grow (i32.const 2)))
      (i32.store (i32.const 0x20000) (i32.const 40))
      (i32.atomic.store (i32.const 0) (i32.const 0x20000))
      (i32.const 0)))");
  std::future<int32_t> follower = start(module, "follow");
  start(module, "lead").get();
  EXPECT_EQ(follower.get(), 43);
  EXPECT_EQ(memory.type().min, 3U);
}

TEST_P(Shared, TrapsPastItsEndInEveryStore) {
  const Module module = load_with_memory(
      R"((func (export "read") (param i32) (result i32) (i32.load (local.get 0))))");
  EXPECT_THAT([&] { start(module, "read", page_size).get(); },
              ThrowsMessage<Trap>(HasSubstr("out of bounds")));
}

TEST_P(Shared, OutlivesTheStoreThatDefinedIt) {
  std::optional<Store> store{engine};
  const SharedMemory kept{
      Linker{*store}
          .instantiate(load(R"((memory (export "memory") 1 2 shared) (data (i32.const 0) "hi"))"))
          .memory("memory")};
  store.reset();
  EXPECT_EQ(kept.bytes()[1], 'i');
  EXPECT_EQ(kept.grow(1), 1U);
  EXPECT_EQ(kept.grow(1), std::nullopt);
}

TEST_P(Shared, ReportsMisuse) {
  Store store{engine};
  const Memory plain{store, {.min = 1, .max = most_pages}};
  EXPECT_THAT([&] { SharedMemory{plain}; }, ThrowsMessage<UsageError>(HasSubstr("not shared")));
  EXPECT_THAT([&] { SharedMemory(engine, {.min = 1}); },
              ThrowsMessage<UsageError>(HasSubstr("maximum")));
  Linker linker{store};
  linker.define("env", "memory", plain);
  EXPECT_THAT([&] { linker.instantiate(load_with_memory("")); },
              ThrowsMessage<LinkError>(HasSubstr("shared")));
}

BACKSTOP_RUN_ON_EVERY_TIER(Litmus);
BACKSTOP_RUN_ON_EVERY_TIER(Shared);

}  // namespace
}  // namespace backstop::test
