// What guests need of the process around them: address space, memory, signals, and its end.
#include <backstop/emscripten.h>
#include <gmock/gmock.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <thread>

#include "runtime/module/type_codes.h"
#include "tests/generator/encoder.h"
#include "tests/generator/isolation.h"
#include "tests/limits/process_size.h"
#include "tests/runtime/tier_test.h"
#include "tests/support/sanitizers.h"

namespace backstop::test {
namespace {

using generator::Encoder;
using generator::Finding;

constexpr uint64_t mebibyte = uint64_t{1} << 20;

constexpr std::string_view accessor = R"(
  (memory (export "memory") 1)
  (tag $error)
  (func (export "load") (param i32) (result i32) (i32.load8_u offset=1 (local.get 0)))
  (func (export "fill") (param i32) (memory.fill (local.get 0) (i32.const 7) (i32.const 32)))
  (func (export "rethrow")
    (try (do (try (do (throw $error)) (catch_all (rethrow 0)))) (catch_all))))";

// Failed expectations are printed by the child, and make the parent's test fail.
void in_child(const std::function<void()>& test) {
  const auto run = [&]() -> Finding {
    test();
    static_cast<void>(std::fflush(stdout));
    return testing::Test::HasFailure() ? Finding{"it failed"} : std::nullopt;
  };
  EXPECT_EQ(generator::run_isolated(run, std::chrono::seconds{120}), std::nullopt);
}

// Its memory can grow, and an access past the end traps.
void expect_working(const Instance& instance) {
  const auto load = instance.func<int32_t(uint32_t)>("load");
  const auto fill = instance.func<void(uint32_t)>("fill");
  EXPECT_EQ(trap_of(load.try_call(page_size - 1)), TrapKind::memory_out_of_bounds);
  EXPECT_EQ(trap_of(load.try_call(UINT32_MAX)), TrapKind::memory_out_of_bounds);
  EXPECT_EQ(trap_of(fill.try_call(page_size - 31)), TrapKind::memory_out_of_bounds);
  EXPECT_EQ(load(page_size - 2), 0);
  EXPECT_EQ(instance.memory().grow(99), 1U);
  fill(100 * page_size - 32);
  EXPECT_EQ(load(100 * page_size - 2), 7);
  EXPECT_TRUE(instance.func("rethrow").try_call().ok());
}

class Process : public TierTest {
 protected:
  void SetUp() override {
    if (is_sanitized) {
      GTEST_SKIP() << "a sanitizer has its own needs of the process";
    }
  }
};

TEST_P(Process, RunsGuestsWithoutTheRoomForGuards) {
  in_child([&] {
    limit_address_space(600 * mebibyte);
    Store store{engine};
    expect_working(Linker{store}.instantiate(load(accessor)));
  });
}

TEST_P(Process, HoldsFiftyThousandStores) {
  in_child([&] {
    const Module module = load(accessor);
    std::deque<Store> stores;
    std::vector<Instance> instances;
    while (stores.size() < 50'000) {
      instances.push_back(Linker{stores.emplace_back(engine)}.instantiate(module));
    }
    expect_working(instances.front());
    expect_working(instances.back());
  });
}

TEST_P(Process, KeepsLittleOfAMemoryThatIsWrittenSparsely) {
  in_child([&] {
    constexpr uint64_t stride = 2 * mebibyte;
    for (const uint32_t initial_pages : {0U, 16'384U}) {
      Store store{engine};
      const Memory memory{store, {.min = initial_pages}};
      const uint64_t before = process_size().resident;
      for (uint64_t address = 0; address < 1024 * mebibyte; address += stride) {
        ASSERT_TRUE(memory.grow(initial_pages == 0 ? 2 * stride / page_size : 0));
        memory.write(address, 1);
      }
      EXPECT_LT(process_size().resident - before, 80 * mebibyte);
    }
  });
}

TEST_P(Process, TrapsOnAThreadThatBlocksAllSignals) {
  in_child([&] {
    Store store{engine};
    const Instance instance = Linker{store}.instantiate(load(accessor));
    EXPECT_TRUE(instance.func("rethrow").try_call().ok());
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    std::thread{[&] { expect_working(instance); }}.join();
    Store other{engine};
    expect_working(Linker{other}.instantiate(load(accessor)));
  });
}

// Loads, links, throws, traps and reports for ever.
void run_guests(const Engine& engine, const std::vector<uint8_t>& binary,
                std::atomic<int>& rounds) {
  for (;; ++rounds) {
    Store store{engine};
    Linker linker{store};
    const Module module = Module::from_bytes(engine, binary);
    add_emscripten(linker, module);
    const Instance instance = linker.instantiate(module);
    instance.func("rethrow").call();
    describe(instance, instance.func("load").try_call({-1}).failure());
  }
}

TEST_P(Process, ExitsWhileAnotherThreadRunsGuests) {
  static std::atomic<int> rounds;
  const auto exit_meanwhile = [&] {
    // Registered before anything of the library's, so it runs after that would be destroyed.
    std::atexit([] {
      for (const int seen = rounds; rounds < seen + 100;) {
        std::this_thread::yield();
      }
    });
    const std::string imports = R"(
      (import "wasi_snapshot_preview1" "sched_yield" (func (result i32)))
      (import "env" "emscripten_get_now" (func (result f64))))";
    std::thread{run_guests, engine, wat_to_wasm(imports + std::string{accessor}), std::ref(rounds)}
        .detach();
    while (rounds == 0) {
      std::this_thread::yield();
    }
    std::exit(EXIT_SUCCESS);
  };
  EXPECT_EXIT(exit_meanwhile(), testing::ExitedWithCode(EXIT_SUCCESS), "");
}

BACKSTOP_RUN_ON_EVERY_TIER(Process);

// A chain of 63 structs, and then `count` different subtypes of its last or of its first.
uint64_t bytes_for_subtypes(uint32_t count, uint32_t supertype) {
  constexpr uint32_t chain = 63;
  namespace code = rt::type_code;
  Encoder types;
  types.number(chain + count).append({code::subtype, 0, code::structure, 0});
  for (uint32_t index = 1; index < chain; ++index) {
    types.append({code::subtype, 1}).number(index - 1).append({code::structure, 0});
  }
  for (uint32_t index = chain; index < chain + count; ++index) {
    types.append({code::subtype, 1}).number(supertype).append({code::structure, 1});
    types.byte(code::nullable_reference).signed_number(index - 1).byte(0);
  }
  const Encoder binary = Encoder::for_module().section(generator::SectionId::type, types);
  const auto load = [&] {
    const uint64_t before = process_size().resident;
    const Module module = Module::from_bytes(Engine{}, binary.bytes());
    return std::to_string(process_size().resident - before);
  };
  return std::stoull(generator::run_isolated(load, std::chrono::seconds{120}).value());
}

TEST(Subtypes, CostNoMoreForBeingDeep) {
  constexpr uint32_t count = 100'000;
  EXPECT_LT(bytes_for_subtypes(count, 62), bytes_for_subtypes(count, 0) * 11 / 10);
}

}  // namespace
}  // namespace backstop::test
