// Linking, and the stack limit on the stacks that hosts have, on every tier.
#include <gmock/gmock.h>
#include <pthread.h>
#include <ucontext.h>

#include <array>
#include <functional>
#include <thread>

#include "tests/runtime/tier_test.h"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the sanitizer's names.
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fake_stack, const void* bottom,
                                                  size_t size);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fake_stack, const void** old_bottom,
                                                   size_t* old_size);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace backstop::test {
namespace {

using testing::EndsWith;
using testing::ThrowsMessage;

constexpr size_t small_stack = 256 << 10;

void run_on_thread(size_t stack_size, std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_size);
  const auto start = [](void* argument) -> void* {
    (*static_cast<std::function<void()>*>(argument))();
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

struct StackExtent {
  const void* bottom = nullptr;
  size_t size = 0;
};

// Whoever switches stacks must tell AddressSanitizer, before and after.
void begin_switch(void** fake_stack, const StackExtent& to) {
  if (__sanitizer_start_switch_fiber != nullptr) {
    __sanitizer_start_switch_fiber(fake_stack, to.bottom, to.size);
  }
}

void finish_switch(void* fake_stack, StackExtent& from) {
  if (__sanitizer_finish_switch_fiber != nullptr) {
    __sanitizer_finish_switch_fiber(fake_stack, &from.bottom, &from.size);
  }
}

void run_on_fiber(size_t stack_size, const std::function<void()>& work) {
  static const std::function<void()>* current_work = nullptr;
  static StackExtent other_stack;
  current_work = &work;
  const auto start = [] {
    finish_switch(nullptr, other_stack);
    (*current_work)();
    begin_switch(nullptr, other_stack);
  };
  std::vector<char> stack(stack_size);
  ucontext_t caller{};
  ucontext_t fiber{};
  getcontext(&fiber);
  fiber.uc_stack = {.ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
  fiber.uc_link = &caller;
  makecontext(&fiber, start, 0);
  void* fake_stack = nullptr;
  begin_switch(&fake_stack, {stack.data(), stack.size()});
  swapcontext(&caller, &fiber);
  finish_switch(fake_stack, other_stack);
}

using LinkingTest = TierTest;

TEST_P(LinkingTest, NamesEveryMismatchWithItsTypes) {
  Store store{engine};
  Linker linker{store};
  linker.define("env", "fine", [] {});
  linker.define("env", "function", [](int64_t) {});
  linker.define("env", "memory", Memory{store, {.min = 1}});
  linker.define("env", "tag", Global{store, {ValueType::i32}, 0});
  const Module module = load(R"((module
    (import "env" "fine" (func))
    (import "env" "function" (func (param i32)))
    (import "env" "memory" (memory 2))
    (import "env" "tag" (tag (param i32)))
    (import "env" "\1b[2J\n" (global (mut f32)))))");
  EXPECT_THAT([&] { linker.instantiate(module); },
              ThrowsMessage<LinkError>(
                  "incompatible import type for env.function: expected (func (param i32)), found "
                  "(func (param i64))\n"
                  "incompatible import type for env.memory: expected (memory 2), found (memory 1)\n"
                  "incompatible import type for env.tag: expected (tag (func (param i32))), found "
                  "(global i32)\n"
                  "unknown import env.\\x1b[2J\\n: (global (mut f32))"));
}

TEST_P(LinkingTest, CutsAVeryLongListShort) {
  std::string text = "(module";
  for (int count = 0; count < 1005; ++count) {
    text += R"((import "env" "f" (func)))";
  }
  const Module module = load(text + ")");
  Store store{engine};
  EXPECT_THAT([&] { Linker{store}.instantiate(module); },
              ThrowsMessage<LinkError>(EndsWith("\nand 5 more")));
}

BACKSTOP_RUN_ON_EVERY_TIER(LinkingTest);

class StackTest : public TierTest {
 protected:
  Instance instantiate(Store& in) {
    Linker linker{in};
    linker.define("host", "call_back", [this](Caller& caller) { return call_back(caller); });
    return linker.instantiate(load(R"((module
      (import "host" "call_back" (func $call_back))
      (func $depth (export "depth") (param $count i32) (result i32)
        (if (i32.eqz (local.get $count)) (then (return (i32.const 0))))
        (i32.add (call $depth (i32.sub (local.get $count) (i32.const 1))) (i32.const 1)))
      (func $guarded (export "guarded") (try (do (call $guarded)) (catch_all)))
      (func (export "through_host") (call $call_back))))"));
  }

  // Runaway recursion traps, past every handler and through host frames, and leaves all in order.
  void expect_exhaustion() const {
    const auto depth = instance.func<int32_t(int32_t)>("depth");
    EXPECT_EQ(trap_of(depth.try_call(-1)), TrapKind::stack_exhausted);
    EXPECT_EQ(trap_of(instance.func("guarded").try_call()), TrapKind::stack_exhausted);
    EXPECT_EQ(trap_of(instance.func("through_host").try_call()), TrapKind::stack_exhausted);
    EXPECT_EQ(depth(20), 20);
  }

  // Even the deepest call has room for a large frame.
  std::function<Result<>(Caller&)> call_back = [](Caller& caller) {
    std::array<volatile char, 32 << 10> buffer{};
    const Result<> result = caller.instance().func<void()>("through_host").try_call();
    buffer.front() = 1;
    return result;
  };
  Store store{engine};
  Instance instance = instantiate(store);
};

TEST_P(StackTest, RunsOutOnTheMainThread) {
  expect_exhaustion();
}

TEST_P(StackTest, RunsOutOnASmallThreadBetweenCallsFromALargeOne) {
  run_on_thread(small_stack, [&] { expect_exhaustion(); });
  EXPECT_EQ(instance.func<int32_t(int32_t)>("depth")(10'000), 10'000);
  run_on_thread(small_stack, [&] { expect_exhaustion(); });
}

TEST_P(StackTest, RunsOutOnAFiber) {
  run_on_fiber(small_stack, [&] { expect_exhaustion(); });
}

TEST_P(StackTest, AChosenLimitHoldsOnAFiberThoughItIsTheUsualOne) {
  constexpr size_t usual = size_t{8} << 20;
  Store deep{engine, {.max_stack = usual}};
  const auto depth = instantiate(deep).func<int32_t(int32_t)>("depth");
  run_on_fiber(usual + small_stack, [&] { EXPECT_TRUE(depth.try_call(15'000).ok()); });
}

TEST_P(StackTest, RunsOutInLargeFrames) {
  std::string loads;
  std::string sums;
  for (int count = 0; count < 1000; ++count) {
    loads += "(i64.load offset=" + std::to_string(count) + " (i32.const 0))";
    sums += "(i64.add)";
  }
  const Module module = load("(memory 1) (func $wide (export \"wide\") (result i64)" + loads +
                             "(call $wide)" + sums + ")");
  const Func wide = Linker{store}.instantiate(module).func("wide");
  EXPECT_EQ(trap_of(wide.try_call()), TrapKind::stack_exhausted);
  run_on_thread(small_stack,
                [&] { EXPECT_EQ(trap_of(wide.try_call()), TrapKind::stack_exhausted); });
  expect_exhaustion();
}

TEST_P(StackTest, MaxStackSetsTheDepth) {
  Store shallow{engine, {.max_stack = 16 << 10}};
  const auto depth = instantiate(shallow).func<int32_t(int32_t)>("depth");
  EXPECT_EQ(trap_of(depth.try_call(10'000)), TrapKind::stack_exhausted);
  EXPECT_EQ(depth(5), 5);
}

TEST_P(StackTest, ANestedCallOnAnotherStackIsATrap) {
  call_back = [](Caller& caller) {
    Result<> result;
    std::thread{[&] { result = caller.instance().func<void()>("guarded").try_call(); }}.join();
    return result;
  };
  const auto through_host = instance.func<void()>("through_host");
  const auto expect_refusal = [&] {
    EXPECT_THAT(through_host, ThrowsMessage<Trap>(EndsWith("on another thread or fiber")));
  };
  expect_refusal();
  run_on_thread(small_stack, expect_refusal);
}

BACKSTOP_RUN_ON_EVERY_TIER(StackTest);

}  // namespace
}  // namespace backstop::test
