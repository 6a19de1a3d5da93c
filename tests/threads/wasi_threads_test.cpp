// Guests that start threads with wasi-threads: how they end, and what limits them.
#include <backstop/emscripten.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <atomic>

#include "tests/runtime/tier_test.h"

namespace backstop::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr int32_t try_again = -6;

class WasiThreads : public TierTest {
 protected:
  // The word at 0 counts the threads that have called $done.
  Instance instantiate(std::string_view main, std::string_view thread, WasiOptions options = {},
                       std::string_view more = "") {
    Linker linker{store.emplace(engine, limits)};
    linker.define("host", "note", [](int32_t /*value*/) {});
    add_wasi(linker, std::move(options));
    return linker.instantiate(load(fmt::format(R"(
      (import "env" "memory" (memory 1 64 shared))
      (import "wasi" "thread-spawn" (func $spawn (param i32) (result i32)))
      (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
      (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
      (import "host" "note" (func $note (param i32)))
      (tag $oops (param i32))
      (func $done
        (drop (i32.atomic.rmw.add (i32.const 0) (i32.const 1)))
        (drop (memory.atomic.notify (i32.const 0) (i32.const -1))))
      (func $await (param $count i32) (local $seen i32)
        (loop $again
          (if (i32.lt_u (local.tee $seen (i32.atomic.load (i32.const 0))) (local.get $count))
            (then (drop (memory.atomic.wait32 (i32.const 0) (local.get $seen) (i64.const -1)))
                  (br $again)))))
      (func $block (drop (memory.atomic.wait32 (i32.const 4) (i32.const 0) (i64.const -1))))
      (func $spin (loop (br 0)))
      (func (export "_start") {})
      (func $worker (export "wasi_thread_start") (param $id i32) (param $argument i32) {})
      {})",
                                               main, thread, more)));
  }

  StoreLimits limits;
  std::optional<Store> store;
};

TEST_P(WasiThreads, ShareTheMemoryAndTheStreams) {
  std::string output;
  const Instance guest = instantiate(R"(
      (i32.store8 (i32.const 32) (i32.const 0x2e))
      (i64.store (i32.const 16) (i64.const 0x1_0000_0020))
      (drop (call $spawn (i32.const 10))) (drop (call $spawn (i32.const 20)))
      (call $await (i32.const 2))
      (call $exit (i32.load (i32.const 8))))",
                                     R"(
      (drop (i32.atomic.rmw.add (i32.const 8) (i32.add (local.get $id) (local.get $argument))))
      (drop (call $write (i32.const 1) (i32.const 16) (i32.const 1) (i32.const 24)))
      (call $done))",
                                     {.standard_output = capture(output)});
  EXPECT_EQ(run_command(guest), 33);
  EXPECT_EQ(output, "..");
}

// Two threads stay busy, one in each way, and the third ends the program.
constexpr std::string_view three_threads = R"(
  (drop (call $spawn (i32.const 0))) (drop (call $spawn (i32.const 1)))
  (drop (call $spawn (i32.const 2))) (call $block))";

std::string ending_with(std::string_view code) {
  return fmt::format(R"(
    (if (i32.eqz (local.get $argument)) (then (call $done) (call $spin)))
    (if (i32.eq (local.get $argument) (i32.const 1)) (then (call $done) (call $block)))
    (call $await (i32.const 2))
    {})",
                     code);
}

TEST_P(WasiThreads, AllEndWithAnExitOnOne) {
  EXPECT_EQ(run_command(instantiate(three_threads, ending_with("(call $exit (i32.const 7))"))), 7);
}

TEST_P(WasiThreads, AllEndWithATrapOnOne) {
  const Instance guest = instantiate(three_threads, ending_with("unreachable"));
  const Failure failure = attempt([&] { return run_command(guest); }).failure();
  EXPECT_THAT(describe(guest, failure), HasSubstr("trap: unreachable\nin thread 3:\n  #0 worker"));
}

TEST_P(WasiThreads, AllEndWithAnExceptionOnOne) {
  const Instance guest = instantiate(three_threads, ending_with("(throw $oops (i32.const 5))"));
  const Failure failure = attempt([&] { return run_command(guest); }).failure();
  EXPECT_THAT(describe(guest, failure),
              AllOf(HasSubstr("oops and payload (i32 5)"), HasSubstr("in thread 3:")));
  store.reset();
  EXPECT_THAT(describe(failure), AllOf(HasSubstr("(i32 5)"), HasSubstr("in thread 3:")));
}

TEST_P(WasiThreads, EndWithTheMainOneAndSayWhereTheyStood) {
  const Instance guest = instantiate(
      "(drop (call $spawn (i32.const 0))) (drop (call $spawn (i32.const 1))) (call $await "
      "(i32.const 2))",
      ending_with(""));
  EXPECT_EQ(run_command(guest), 0);
  const std::vector<Backtrace> stopped = store->stop_threads();
  ASSERT_EQ(stopped.size(), 2U);
  EXPECT_EQ(stopped[1].thread, 2U);
  EXPECT_EQ(stopped[1].frames.back().function_name, "worker");
  EXPECT_TRUE(store->stop_threads().empty());
}

TEST_P(WasiThreads, OfALibraryOutlastTheCallButNotTheStore) {
  const Instance guest =
      instantiate("(drop (call $spawn (i32.const 0)))", "(call $done) (call $spin)", {},
                  R"((func (export "await") (call $await (i32.const 1))))");
  guest.func<void()>("_start")();
  guest.func<void()>("await")();
  EXPECT_EQ(store->stop_threads().size(), 1U);
  guest.func<void()>("_start")();
  store.reset();
}

TEST_P(WasiThreads, OfALibraryFailItsNextCall) {
  const Instance guest = instantiate("(drop (call $spawn (i32.const 0))) (call $block)",
                                     "(drop (i32.load (i32.const -1)))");
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(trap_of(guest.func("_start").try_call()), TrapKind::memory_out_of_bounds);
  }
}

TEST_P(WasiThreads, AreRefusedPastTheLimit) {
  limits.max_threads = 2;
  EXPECT_EQ(run_command(instantiate(R"(
      (drop (call $spawn (i32.const 0))) (drop (call $spawn (i32.const 0)))
      (call $exit (call $spawn (i32.const 0))))",
                                    "(call $block)")),
            try_again);
}

TEST_P(WasiThreads, HaveOneLimitOnMemory) {
  // The memory takes 64 KiB, and each instance's table 800,000 bytes.
  limits.max_memory = 2'000'000;
  EXPECT_EQ(run_command(instantiate(
                "(drop (call $spawn (i32.const 0))) (call $exit (call $spawn (i32.const 0)))",
                "(call $block)", {}, "(table 100000 funcref)")),
            try_again);
  EXPECT_EQ(run_command(instantiate("(drop (call $spawn (i32.const 0))) (call $block)",
                                    "(call $exit (memory.grow (i32.const 40)))")),
            -1);
}

TEST_P(WasiThreads, HaveOnlyTheImportsThatAreDefinedForThem) {
  const auto run = [this](WasiOptions options) {
    return run_command(instantiate("(drop (call $spawn (i32.const 9))) (call $await (i32.const 1))",
                                   "(call $note (local.get $argument)) (call $done)",
                                   std::move(options)));
  };
  EXPECT_THAT([&] { run({}); },
              ThrowsMessage<Trap>(AllOf(HasSubstr("host.note"), HasSubstr("link_thread"))));
  std::atomic<int32_t> noted = 0;
  const auto link = [&](Linker& linker) {
    linker.define("host", "note", [&](int32_t value) { noted = value; });
  };
  EXPECT_EQ(run({.link_thread = link}), 0);
  EXPECT_EQ(noted, 9);
}

TEST_P(WasiThreads, AreNamedInATraceOfUnwinding) {
  std::string trace;
  engine =
      Engine{{.tier = GetParam(), .trace_unwind = [&](std::string_view line) { trace += line; }}};
  run_command(instantiate("(drop (call $spawn (i32.const 0))) (call $await (i32.const 1))",
                          "(try (do (throw $oops (i32.const 5))) (catch_all)) (call $done)"));
  EXPECT_THAT(trace, testing::StartsWith("[thread 1] throw $oops (i32 5)"));
}

TEST_P(WasiThreads, RunUnderTheHostOfWasmRunToo) {
  Store own{engine};
  Linker linker{own};
  const Module module = load(R"(
    (import "env" "memory" (memory 1 1 shared))
    (import "wasi" "thread-spawn" (func $spawn (param i32) (result i32)))
    (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
    (func (export "_start") (drop (call $spawn (i32.const 4))) (loop (br 0)))
    (func (export "wasi_thread_start") (param i32 i32) (call $exit (local.get 1))))");
  const Emscripten host = add_emscripten(linker, module);
  EXPECT_EQ(host.run(linker.instantiate(module)), 4);
}

TEST_P(WasiThreads, NeedAnImportedMemory) {
  Store own{engine};
  Linker linker{own};
  add_wasi(linker);
  const Instance guest = linker.instantiate(load(R"(
    (import "wasi" "thread-spawn" (func $spawn (param i32) (result i32)))
    (memory 1 1 shared)
    (func (export "_start") (drop (call $spawn (i32.const 0)))))"));
  EXPECT_THAT([&] { run_command(guest); }, ThrowsMessage<Trap>(HasSubstr("--import-memory")));
}

BACKSTOP_RUN_ON_EVERY_TIER(WasiThreads);

}  // namespace
}  // namespace backstop::test
