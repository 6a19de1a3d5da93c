// Memory stays flat however long a store or a process runs. BACKSTOP_ENDURANCE=1 makes these tests
// a few hundred times longer. Each prints what it measured.
#include <backstop/emscripten.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <functional>
#include <list>

#include "tests/runtime/tier_test.h"
#include "tests/support/sanitizers.h"

namespace backstop::test {
namespace {

constexpr int64_t kibibyte = 1024;

int32_t repetitions(int32_t quick, int32_t full) {
  return std::getenv("BACKSTOP_ENDURANCE") == nullptr ? quick : full;
}

int64_t resident_kibibytes() {
  int64_t mapped_pages = 0;
  int64_t resident_pages = 0;
  std::ifstream{"/proc/self/statm"} >> mapped_pages >> resident_pages;
  return resident_pages * getpagesize() / kibibyte;
}

// `work(count)` does something `count` times. A tenth as much warms it up.
void expect_flat_memory(std::string_view what, int32_t count,
                        const std::function<void(int32_t)>& work) {
  constexpr int64_t tolerance = 2 * kibibyte;
  work(count / 10);
  const int64_t before = resident_kibibytes();
  work(count);
  const int64_t after = resident_kibibytes();
  fmt::print("{} {}: resident memory went from {} to {} KiB\n", count, what, before, after);
  ASSERT_GT(before, 0);
  // A sanitizer holds freed memory back, and reports leaks by itself.
  if (!is_sanitized) {
    EXPECT_LT(after - before, tolerance);
  }
}

class EnduranceTest : public TierTest {
 protected:
  // `fields` has a function $attempt, which throws, catches and gives 1.
  void expect_flat_attempts(std::string_view fields) {
    const Module module = load(fmt::format(R"((module {}
      (func (export "run") (param $count i32) (result i32)
        (local $caught i32)
        (loop $again
          (local.set $caught (i32.add (local.get $caught) (call $attempt)))
          (br_if $again (local.tee $count (i32.sub (local.get $count) (i32.const 1)))))
        (local.get $caught))))",
                                           fields));
    Store store{engine};
    Linker linker{store};
    add_emscripten(linker, module);
    const auto run = linker.instantiate(module).func<int32_t(int32_t)>("run");
    expect_flat_memory("throws", repetitions(200'000, 100'000'000),
                       [&](int32_t count) { EXPECT_EQ(run(count), count); });
  }

  // `attempt` calls $throw and leaves the payload of what it catches. The call is indirect, so that
  // the compiler cannot turn the throw into a branch.
  void expect_flat_throws(std::string_view attempt) {
    expect_flat_attempts(fmt::format(R"(
      (memory 1)
      (table funcref (elem $raise))
      (tag $error (param i32))
      (func $raise (throw $error (i32.const 1)))
      (func $throw (call_indirect (i32.const 0)))
      (func $attempt (result i32) {}))",
                                     attempt));
  }

  // As emcc compiles `try { callee(); } catch (...) {}`, where `callee` comes to call $throw.
  void expect_flat_invokes(std::string_view callee) {
    expect_flat_attempts(fmt::format(R"(
      (import "env" "invoke_v" (func $invoke (param i32)))
      (import "env" "__cxa_throw" (func $cxa_throw (param i32 i32 i32)))
      (import "env" "__cxa_rethrow" (func $cxa_rethrow))
      (import "env" "__cxa_find_matching_catch_2" (func $find_exception (result i32)))
      (import "env" "__cxa_begin_catch" (func $begin_catch (param i32) (result i32)))
      (import "env" "__cxa_end_catch" (func $end_catch))
      (import "env" "__resumeException" (func $resume (param i32)))
      (memory 1)
      (table funcref (elem $callee $throw $cxa_rethrow))
      (global $threw (mut i32) (i32.const 0))
      (func (export "setThrew") (param i32 i32) (global.set $threw (local.get 0)))
      (func (export "_emscripten_tempret_set") (param i32))
      (func (export "__cxa_decrement_exception_refcount") (param i32))
      (func $throw (call $cxa_throw (i32.const 1024) (i32.const 0) (i32.const 0)))
      (func $callee {})
      (func $attempt (result i32)
        (global.set $threw (i32.const 0))
        (call $invoke (i32.const 0))
        (drop (call $begin_catch (call $find_exception)))
        (call $end_catch)
        (global.get $threw)))",
                                     callee));
  }

  // Uses a memory, a table, a global, a tag and the heap. `swap` gives the value stored before.
  const std::vector<uint8_t> small_module = wat_to_wasm(R"((module
    (memory 1)
    (table funcref (elem $throw))
    (global $next (mut i32) (i32.const 0))
    (tag $old (param i32))
    (func $throw
      (i32.load (i32.const 0))
      (i32.store (i32.const 0) (global.get $next))
      (throw $old))
    (func (export "swap") (param i32) (result i32)
      (global.set $next (local.get 0))
      (try (result i32)
        (do (try (do (call_indirect (i32.const 0))) (catch_all (rethrow 0))) (unreachable))
        (catch $old)))))");
};

TEST_P(EnduranceTest, LegacyThrows) {
  expect_flat_throws("(try (result i32) (do (call $throw) (unreachable)) (catch $error))");
}

TEST_P(EnduranceTest, LegacyRethrows) {
  expect_flat_throws(R"(
    (try (result i32)
      (do (try (do (call $throw)) (catch_all (rethrow 0))) (unreachable))
      (catch $error)))");
}

TEST_P(EnduranceTest, TryTableThrows) {
  BACKSTOP_REQUIRE_EXNREF_TEXT();
  expect_flat_throws("(try_table (catch $error 0) (call $throw)) (unreachable)");
}

TEST_P(EnduranceTest, ThrowsByReference) {
  BACKSTOP_REQUIRE_EXNREF_TEXT();
  expect_flat_throws(R"(
    (try_table (catch $error 0)
      (block $caught (result i32 exnref)
        (try_table (catch_ref $error $caught) (call $throw))
        (unreachable))
      (throw_ref))
    (unreachable))");
}

TEST_P(EnduranceTest, EmscriptenThrows) {
  expect_flat_invokes("(call $throw)");
}

TEST_P(EnduranceTest, EmscriptenRethrowsAndCleansUp) {
  expect_flat_invokes(R"(
    (call $invoke (i32.const 1))
    (drop (call $begin_catch (call $find_exception)))
    (call $invoke (i32.const 2))
    (call $find_exception)
    (call $end_catch)
    (global.set $threw (i32.const 0))
    (call $resume))");
}

TEST_P(EnduranceTest, StoresAndModulesComeAndGo) {
  // Nothing here gets hot, so that tier would never compile by itself.
  engine = Engine{{.tier = GetParam(), .compile_all = GetParam() == Tier::automatic}};
  const int32_t cycles = repetitions(1000, 100'000);
  expect_flat_memory("stores and modules", cycles, [&](int32_t count) {
    for (int32_t cycle = 0; cycle < count; ++cycle) {
      Store store{engine};
      const Instance instance = Linker{store}.instantiate(Module::from_bytes(engine, small_module));
      const auto swap = instance.func<int32_t(int32_t)>("swap");
      ASSERT_EQ(swap(cycle), 0);
      ASSERT_EQ(swap(1), cycle);
    }
  });
  if (GetParam() != Tier::interp) {
    EXPECT_GE(engine.statistics().functions_compiled, cycles);
  }
}

TEST_P(EnduranceTest, AThousandInstancesLiveAtOnce) {
  // ThreadSanitizer leaves a program about 1.5 TiB of address space.
  constexpr int32_t count = has_thread_sanitizer ? 20 : 1000;
  const Module module = Module::from_bytes(engine, small_module);
  const int64_t before = resident_kibibytes();
  std::list<Store> stores;
  std::vector<TypedFunc<int32_t(int32_t)>> swaps;
  for (int32_t number = 0; number < count; ++number) {
    const Instance instance = Linker{stores.emplace_back(engine)}.instantiate(module);
    ASSERT_EQ(swaps.emplace_back(instance.func("swap"))(number), 0);
  }
  fmt::print("{} stores with an instance each: {} KiB resident\n", count,
             resident_kibibytes() - before);
  int32_t number = 0;
  for (const auto& swap : swaps) {
    ASSERT_EQ(swap(0), number++);
  }
}

BACKSTOP_RUN_ON_EVERY_TIER(EnduranceTest);

}  // namespace
}  // namespace backstop::test
