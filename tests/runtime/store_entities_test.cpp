// Memories, tables, limits and interruption in a store by itself, with no guest code.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "runtime/exec/host_entry.h"
#include "runtime/store/owned_entities.h"
#include "runtime/store/store.h"

namespace backstop::rt {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr uint64_t pages_in_4_gib = 65536;

TEST(StoreMemory, GrowsInPlaceUpToItsMaximum) {
  for (const ValueType address_type : {i32_type, i64_type}) {
    Store store;
    MemoryInstance& memory = store.add_memory({address_type, {1, 200}});
    uint8_t* const base = memory.base;
    base[page_size - 1] = 7;
    EXPECT_EQ(store.grow(memory, 199), 1U);
    EXPECT_EQ(store.grow(memory, 1), std::nullopt);
    EXPECT_EQ(store.grow(memory, UINT64_MAX), std::nullopt);
    EXPECT_EQ(store.grow(memory, 0), 200U);
    EXPECT_EQ(memory.base, base);
    EXPECT_EQ(base[page_size - 1], 7);
    EXPECT_EQ(base[memory.size - 1], 0);
  }
}

TEST(StoreMemory, HasALimitForEachAddressType) {
  Store store;
  EXPECT_EQ(store.grow(store.add_memory({i32_type, {1, {}}}), pages_in_4_gib), std::nullopt);
  const uint64_t too_many = OwnedMemory::max_64_bit_size / page_size + 1;
  const auto make = [&] { store.add_memory({i64_type, {too_many, {}}}); };
  EXPECT_THAT(make, ThrowsMessage<ResourceError>(HasSubstr("the most is 1048576")));
}

TEST(StoreMemory, ShowsNothingOfAnEarlierStore) {
  for (int round = 0; round < 3; ++round) {
    Store store;
    const MemoryInstance& memory = store.add_memory({i32_type, {2, {}}});
    EXPECT_EQ(std::count(memory.base, memory.base + memory.size, 0), memory.size);
    std::fill_n(memory.base, memory.size.load(), 0xFF);
  }
}

TEST(StoreMemoryDeathTest, FaultsPastItsEndWhereALargerOneLay) {
  Store{}.add_memory({i32_type, {2, {}}});
  Store store;
  volatile uint8_t* const base = store.add_memory({i32_type, {1, {}}}).base;
  EXPECT_DEATH(base[page_size] = 1, "");
}

TEST(StoreMemory, IsGuardedOnlyForItsOwnStore) {
  Store store;
  const uint8_t* const base = store.add_memory({i32_type, {0, {}}}).base;
  EXPECT_NE(store.memory_around(base), nullptr);
  EXPECT_NE(store.memory_around(base + MemoryStorage::guarded_size - 1), nullptr);
  EXPECT_EQ(store.memory_around(base + MemoryStorage::guarded_size), nullptr);
  EXPECT_EQ(store.memory_around(nullptr), nullptr);
  EXPECT_EQ(Store{}.memory_around(base), nullptr);
}

TEST(StoreBudget, CoversMemoriesAndTablesTogether) {
  Store store{{.max_memory = 3 * page_size}};
  MemoryInstance& memory = store.add_memory({i32_type, {1, {}}});
  TableInstance& table = store.add_table({.size = {page_size / sizeof(Reference), {}}}, {});
  const auto make = [&] { store.add_memory({i64_type, {2, {}}}); };
  EXPECT_THAT(make, ThrowsMessage<ResourceError>(
                        "cannot make a memory of 2 pages: it needs 131072 bytes, and the memory "
                        "limit of 196608 leaves 65536"));
  EXPECT_EQ(store.grow(memory, 2), std::nullopt);
  EXPECT_EQ(store.grow(memory, 1), 1U);
  EXPECT_EQ(store.grow(table, 1, null_reference), std::nullopt);
}

TEST(StoreTable, IsRefusedPastTheLimit) {
  Store store;
  const auto make = [&] { store.add_table({.size = {UINT32_MAX, {}}}, null_reference); };
  EXPECT_THAT(make, ThrowsMessage<ResourceError>(HasSubstr("the most is 10000000")));
  TableInstance& table = store.add_table({.size = {1, {}}}, null_reference);
  EXPECT_EQ(store.grow(table, limits::table_elements, null_reference), std::nullopt);
  EXPECT_EQ(store.grow(table, UINT64_MAX, null_reference), std::nullopt);
}

class StoreInterruption : public testing::Test {
 protected:
  Outcome call() { return HostEntry{store.context()}.call(function); }

  // From far enough down the stack that the entry has to move the limit.
  [[gnu::noinline]] Outcome call_from_deeper() {
    std::array<volatile char, 8192> padding{};
    const Outcome outcome = call();
    padding.back() = 1;
    return outcome;
  }

  Store store{{.max_stack = 64 << 10}};
  FunctionInstance& function = store.add_host_function(
      function_type({}, {}),
      [](Context&, FunctionInstance&, Instance*) noexcept { return Outcome::returned; }, nullptr);
};

TEST_F(StoreInterruption, StandsUntilItIsCancelled) {
  store.interrupt();
  EXPECT_EQ(call(), Outcome::aborted);
  EXPECT_EQ(call_from_deeper(), Outcome::aborted);
  EXPECT_EQ(store.abort().trap, TrapKind::interrupted);
  store.cancel_interrupt();
  EXPECT_EQ(call(), Outcome::returned);
}

TEST_F(StoreInterruption, IsNotLostWhileEntriesMoveTheLimit) {
  for (int round = 0; round < 50; ++round) {
    std::atomic<bool> is_requested = false;
    const std::jthread interrupter{[&] {
      store.interrupt();
      is_requested = true;
    }};
    while (!is_requested) {
      call();
      call_from_deeper();
    }
    ASSERT_EQ(call(), Outcome::aborted);
    store.cancel_interrupt();
  }
}

}  // namespace
}  // namespace backstop::rt
