// What an embedder can rely on when it adds WASI or the Emscripten host to a linker.
#include <backstop/emscripten.h>

#include <memory>
#include <string>

#include "tests/api/fixture.h"

namespace backstop::test {
namespace {

using testing::StartsWith;

constexpr std::string_view prints_a_star = R"(
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (memory 1)
  (data (i32.const 0) "\08\00\00\00" "\01\00\00\00" "*")
  (func (export "_start")
    (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 16))))
)";

BACKSTOP_SUITE_ON_EVERY_TIER(Hosts);

TEST_P(Hosts, ALaterWasiReplacesTheEarlierForNewInstances) {
  std::string first_output;
  std::string second_output;
  add_wasi(linker, {.standard_output = capture(first_output)});
  const Instance first = instantiate(prints_a_star);
  add_wasi(linker, {.standard_output = capture(second_output)});
  const Instance second = instantiate(prints_a_star);

  run_command(first);
  run_command(second);
  run_command(second);
  EXPECT_EQ(first_output, "*");
  EXPECT_EQ(second_output, "**");
}

TEST_P(Hosts, EachModuleGetsTheHostThatWasAddedForIt) {
  const Module first = Module::from_text(engine, prints_a_star);
  const Module second = Module::from_text(engine, prints_a_star);
  std::string first_output;
  std::string second_output;
  add_emscripten(linker, first, {.standard_output = capture(first_output)});
  add_emscripten(linker, second, {.standard_output = capture(second_output)});

  run_command(linker.instantiate(first));
  run_command(linker.instantiate(second));
  run_command(linker.instantiate(second));
  EXPECT_EQ(first_output, "*");
  EXPECT_EQ(second_output, "**");
}

// `run` gives the value that its setjmp would see, in the encoding of invoke_* and in that of Wasm.
constexpr std::array jumping_guests = {R"(
    (import "env" "invoke_v" (func $invoke (param i32)))
    (import "env" "emscripten_longjmp" (func $longjmp (param i32 i32)))
    (import "host" "call_back" (func $call_back))
    (memory 1)
    (table funcref (elem $call_back))
    (global $value (mut i32) (i32.const 0))
    (func (export "setThrew") (param i32 i32)
      (br_if 0 (global.get $value))
      (global.set $value (local.get 1)))
    (func (export "jump") (call $longjmp (i32.const 64) (i32.const 7)))
    (func (export "run") (result i32) (call $invoke (i32.const 0)) (global.get $value))
  )",
                                       R"(
    (import "env" "__c_longjmp" (tag $longjmp (param i32)))
    (import "host" "call_back" (func $call_back))
    (memory 1)
    (func (export "jump") (throw $longjmp (i32.const 7)))
    (func (export "run") (result i32)
      (try (result i32) (do (call $call_back) (i32.const 0)) (catch $longjmp)))
  )"};

TEST_P(Hosts, ALongjmpAcrossAHostFrameRunsItsDestructors) {
  const Module module = Module::from_text(engine, jumping_guests.front());
  bool destroyed = false;
  linker.define("host", "call_back", [&](Caller& caller) {
    const std::shared_ptr<void> guard{nullptr, [&](void*) { destroyed = true; }};
    caller.instance().func<void()>("jump")();
    ADD_FAILURE() << "longjmp returned";
  });
  add_emscripten(linker, module);

  EXPECT_EQ(linker.instantiate(module).func<int32_t()>("run")(), 7);
  EXPECT_TRUE(destroyed);
}

TEST_P(Hosts, ATrapIsDescribedAfterTheLastExceptionWasCollected) {
  const Instance guest = instantiate(R"(
    (memory 1)
    (tag $error (param i32))
    (func (export "throw") (throw $error (i32.const 64)))
    (func (export "trap") unreachable)
  )");
  EXPECT_THROW(guest.func("throw").call(), Exception);
  store.collect_garbage();
  EXPECT_THAT(describe(guest, guest.func("trap").try_call().failure()),
              StartsWith("trap: unreachable"));
}

TEST_P(Hosts, ALongjmpThatAHostSwallowsIsATrap) {
  enum class Reaction { returns, rethrows, traps };
  Reaction reaction{};
  const auto log = Func{store, [] {}}.typed<void()>();
  linker.define("host", "call_back", [&](Caller& caller) -> Result<> {
    try {
      caller.instance().func<void()>("jump")();
    } catch (const std::exception&) {
      log();
      if (reaction == Reaction::rethrows) {
        throw;
      }
    }
    return reaction == Reaction::traps ? Result<>{Trap{"its own"}} : Result<>{};
  });
  for (const char* text : jumping_guests) {
    const Module module = Module::from_text(engine, text);
    add_emscripten(linker, module);
    const auto run = linker.instantiate(module).func<int32_t()>("run");

    reaction = Reaction::returns;
    EXPECT_ERROR(Trap, run(), "caught a guest's longjmp and returned");
    reaction = Reaction::traps;
    EXPECT_ERROR(Trap, run(), "its own");
    reaction = Reaction::rethrows;
    EXPECT_EQ(run(), 7);
  }
}

TEST_P(Hosts, AnyOtherExceptionMayBeSwallowed) {
  linker.define("host", "call_back", [](Caller& caller) {
    EXPECT_THROW(caller.instance().func<void()>("throw")(), Exception);
  });
  const Module module = Module::from_text(engine, R"(
    (import "env" "__cpp_exception" (tag $cpp (param i32)))
    (import "host" "call_back" (func $call_back))
    (memory 1)
    (func (export "throw") (throw $cpp (i32.const 64)))
    (func (export "run") (call $call_back))
  )");
  add_emscripten(linker, module);
  EXPECT_TRUE(linker.instantiate(module).func("run").try_call().ok());
}

TEST_P(Hosts, AFailureIsDescribedAfterItsStoreIsGone) {
  auto doomed = std::make_unique<Store>(engine);
  const Instance guest = Linker{*doomed}.instantiate(Module::from_text(engine, R"(
    (memory 1)
    (tag $error (param i32 f64))
    (func $thrower (export "throw") (throw $error (i32.const 64) (f64.const 1.5)))
    (func $trapper (export "trap") unreachable)
  )"));
  const Failure thrown = guest.func("throw").try_call().failure();
  const Failure trapped = guest.func("trap").try_call().failure();
  const Failure unthrown = Tag<int32_t>{*doomed}(1);
  doomed.reset();

  const char* const expected = "uncaught exception with payload (i32 64, f64 1.5)\n  #0 thrower at";
  EXPECT_THAT(describe(thrown), StartsWith(expected));
  EXPECT_THAT(describe(guest, thrown), StartsWith(expected));
  EXPECT_THAT(describe(guest, trapped), StartsWith("trap: unreachable\n  #0 trapper at"));
  EXPECT_THAT(describe(unthrown), StartsWith("uncaught exception"));
}

}  // namespace
}  // namespace backstop::test
