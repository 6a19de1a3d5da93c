// Stack use, traps, interruption, threads, and the hand-over to another tier.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <thread>

#include "runtime/module/opcode.h"
#include "runtime/store/exception.h"
#include "tests/interp/program.h"

namespace backstop::interp {
namespace {

using rt::Outcome;
using testing::ElementsAre;

constexpr size_t small_stack = size_t{512} << 10;

// Uses each numeric, vector and memory instruction on the locals $i32, $i64, $f32, $f64 and $v128.
std::string every_fixed_instruction() {
  std::string text;
  for (uint16_t number = 0; number < rt::opcode_count; ++number) {
    const rt::OpcodeInfo& info = rt::info(rt::Opcode{number});
    if (info.param_count == 0) {
      continue;
    }
    for (const rt::Representation type : std::span(info.params).first(info.param_count)) {
      // An atomic access needs an aligned address, and a wait has to end.
      text += fmt::format(info.effects == rt::Effects::atomic ? fmt::runtime(" {}.const 0")
                                                              : fmt::runtime(" local.get ${}"),
                          rt::to_string(rt::ValueType{type}));
    }
    text += fmt::format(" {}", info.name);
    if (info.immediates == rt::Immediates::shuffle) {
      text += " 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 31";
    } else if (info.lane_count != 0) {
      text += " 1";
    }
    text += info.result ? " drop\n" : "\n";
  }
  return text;
}

// A single handler that called the next one would take 16 bytes of stack each time round. The loop
// has no step that returns to the Machine, since that would give the stack back.
TEST(Stack, ALongLoopRunsOnASmallStack) {
  Program program(fmt::format(R"(
    (memory 1 1 shared) (table funcref (elem $pair)) (global $rounds (mut i32) (i32.const 0))
    (func $pair (param i32) (result i32 i32) (local i64 v128 v128 v128 v128)
      (local.get 0) (local.get 0))
    (func $one (result i32) (loop) (i32.const 1))  ;; The loop keeps it from being inlined.
    (func (export "run") (param $left i32) (result i32)
      (local $i32 i32) (local $i64 i64) (local $f32 f32) (local $f64 f64) (local $v128 v128)
      (local.set $i32 (i32.const 1))
      (local.set $i64 (i64.const 1))
      (loop $again
        {}
        (block (result i32 i32) (i32.const 0) (call $pair (i32.const 1)) (br 0))
        (call_indirect (param i32) (result i32 i32) (i32.const 0))
        (select) (drop)
        (memory.fill (i32.const 0) (i32.const 0) (i32.const 8))
        (block (block (br_table 0 1 (local.get $left))))
        (global.set $rounds (i32.add (global.get $rounds) (call $one)))
        (br_if $again (local.tee $left (i32.sub (local.get $left) (i32.const 1)))))
      (global.get $rounds)))",
                              every_fixed_instruction()));
  run_on_thread(small_stack, [&] { EXPECT_EQ(program.call("run", {50'000}), Slots{50'000}); });
}

TEST(Stack, CallsUseNoNativeStack) {
  Program program(R"(
    (func $depth (export "depth") (param i32) (result i32)
      (if (result i32) (local.get 0)
        (then (i32.add (call $depth (i32.sub (local.get 0) (i32.const 1))) (i32.const 1)))
        (else (i32.const 0)))))");
  run_on_thread(small_stack, [&] { EXPECT_EQ(program.call("depth", {100'000}), Slots{100'000}); });
}

TEST(Stack, RunawayRecursionTrapsAndLeavesTheStoreUsable) {
  Program program(R"((func $forever (export "forever") (call $forever))
                     (func (export "one") (result i32) (i32.const 1)))");
  EXPECT_EQ(program.invoke("forever"), Outcome::aborted);
  EXPECT_EQ(program.store().abort().trap, rt::TrapKind::stack_exhausted);
  EXPECT_EQ(program.call("one"), Slots{1});
}

// The opcode of the instruction at which each frame stopped.
std::vector<uint8_t> opcodes_in(const rt::Backtrace& backtrace) {
  std::vector<uint8_t> opcodes;
  for (const rt::Frame& frame : backtrace.frames) {
    const rt::Function& function = frame.instance->module->functions[frame.function];
    opcodes.push_back(function.body[rt::raw(frame.offset) - rt::raw(function.offset)]);
  }
  return opcodes;
}

uint8_t code_of(rt::Opcode opcode) {
  return rt::info(opcode).code;
}

TEST(Traps, NameTheInstructionAmongStepsThatFuse) {
  Program program(R"(
    (memory 1) (data (i32.const 4) "\ff\ff\ff\ff") (table funcref (elem $chase))
    (func $chase (param i32) (result i32) (i32.load8_u (i32.load (local.get 0))))
    (func $middle (param i32) (result i32)
      (call_indirect (param i32) (result i32) (local.get 0) (i32.const 0)))
    (func (export "run") (param i32) (result i32) (call $middle (local.get 0))))");
  using enum rt::Opcode;
  ASSERT_EQ(program.invoke("run", {4}), Outcome::aborted);
  EXPECT_THAT(opcodes_in(program.store().abort().backtrace),
              ElementsAre(code_of(i32_load8_u), code_of(call_indirect), code_of(call)));
  ASSERT_EQ(program.invoke("run", {65535}), Outcome::aborted);
  EXPECT_THAT(opcodes_in(program.store().abort().backtrace),
              ElementsAre(code_of(i32_load), code_of(call_indirect), code_of(call)));
}

TEST(Traps, NameEachInlinedBodyAsAFrame) {
  Program program(R"(
    (func $divide (param i32) (result i32) (i32.div_u (i32.const 1) (local.get 0)))
    (func $check (param i32) (if (i32.eqz (call $divide (local.get 0))) (then (unreachable))))
    (func (export "run") (param i32) (call $check (local.get 0))))");
  using enum rt::Opcode;
  ASSERT_EQ(program.invoke("run", {0}), Outcome::aborted);
  EXPECT_THAT(opcodes_in(program.store().abort().backtrace),
              ElementsAre(code_of(i32_div_u), code_of(call), code_of(call)));
  ASSERT_EQ(program.invoke("run", {2}), Outcome::aborted);
  EXPECT_THAT(opcodes_in(program.store().abort().backtrace),
              ElementsAre(code_of(unreachable), code_of(call)));
}

Outcome interrupt(rt::Context& context, rt::FunctionInstance& /*callee*/,
                  rt::Instance* /*caller*/) noexcept {
  context.store->interrupt();
  return Outcome::returned;
}

TEST(Interruption, StopsLoopsCallsAndTailCalls) {
  const auto executable = load_text(R"(
    (import "" "" (func $interrupt))
    (func $spin (return_call $spin))
    (func $nothing (loop))  ;; The loop keeps it from being inlined.
    (func (export "loop") (call $interrupt) (loop (br 0)))
    (func (export "call") (call $nothing) (call $interrupt) (call $nothing))
    (func (export "tail call") (call $interrupt) (return_call $spin)))",
                                    {.poll_in_loops = true});
  for (const char* const name : {"loop", "call", "tail call"}) {
    Program program(executable, interrupt);
    EXPECT_EQ(program.invoke(name), Outcome::aborted) << name;
    EXPECT_EQ(program.store().abort().trap, rt::TrapKind::interrupted) << name;
  }
}

TEST(Threads, ShareCodeThatAnyOfThemMayTranslate) {
  constexpr int function_count = 200;
  std::string text = "(func (result i32) (i32.const 0))";
  for (int index = 1; index <= function_count; ++index) {
    text += fmt::format(R"((func (export "{}") (result i32) (i32.add (call {}) (i32.const 1))))",
                        index, index - 1);
  }
  const auto executable = load_text(text);
  std::array<std::jthread, 4> threads;
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      EXPECT_EQ(Program(executable).call(std::to_string(function_count)), Slots{function_count});
    });
  }
}

// Stands in for a compiler, whose code gives 1000 more than its first argument or local.
class FakeTier final : public rt::TierUpPolicy {
 public:
  int32_t next_budget() const override { return budget; }

  bool on_hot_call(rt::FunctionInstance& function) noexcept override {
    ++hot_calls;
    if (takes_calls) {
      function.invoke = compiled_function;
    }
    return takes_calls;
  }

  bool on_hot_loop(rt::Context& context, rt::FunctionInstance& function,
                   rt::CodeOffset /*loop*/) noexcept override {
    if (++hot_loops != loop_to_take) {
      return false;
    }
    context.loop_entry = function;
    context.loop_entry.invoke = compiled_loop;
    context.loop_entry.data = this;
    return true;
  }

  int32_t budget = 0;
  bool takes_calls = false;
  int loop_to_take = 0;
  int hot_calls = 0;
  int hot_loops = 0;
  Slots loop_state;  // As many slots as it has are filled in.

 private:
  static Outcome compiled_function(rt::Context& context, rt::FunctionInstance& /*callee*/,
                                   rt::Instance* /*caller*/) noexcept {
    context.transfer[0] += 1000;
    return Outcome::returned;
  }

  static Outcome compiled_loop(rt::Context& context, rt::FunctionInstance& callee,
                               rt::Instance* caller) noexcept {
    Slots& state = static_cast<FakeTier*>(callee.data)->loop_state;
    std::copy_n(context.loop_state, state.size(), state.begin());
    context.transfer[0] = state[0];
    return compiled_function(context, callee, caller);
  }
};

TEST(TierUp, AsksOnlyWhenTheBudgetIsSpent) {
  FakeTier tier;
  tier.budget = 1000;
  // The loop has about ten bytes.
  Program program(load_text(R"(
    (func (export "run") (param i32)
      (loop (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1)))))))",
                            {}, &tier));
  ASSERT_TRUE(program.call("run", {50}));
  EXPECT_EQ(tier.hot_loops, 0);
  ASSERT_TRUE(program.call("run", {1000}));
  EXPECT_THAT(tier.hot_loops, testing::AllOf(testing::Ge(9), testing::Le(13)));
}

TEST(TierUp, HandsOverACallWithItsArguments) {
  FakeTier tier;
  tier.takes_calls = true;
  Program program(
      load_text(R"((func (export "run") (param i32) (result i32) unreachable))", {}, &tier));
  EXPECT_EQ(program.call("run", {7}), Slots{1007});
  EXPECT_EQ(program.call("run", {8}), Slots{1008});
  EXPECT_EQ(tier.hot_calls, 1);
}

TEST(TierUp, HandsOverALoopWithLocalsExceptionsAndOperands) {
  constexpr std::string_view text = R"(
    (tag $tag (param i32))
    (func $inner (export "inner") (result i32) (local $count i32) (local $vector v128)
      (local.set $vector (v128.const i64x2 11 12))
      (try
        (do (throw $tag (i32.const 13)))
        (catch $tag
          (f32.const 0x1p-149)
          (loop (param f32)
            (local.set $count (i32.add (local.get $count) (i32.const 1)))
            (br_if 0 (local.get $count))
            (rethrow 1))
          (drop)))
      (unreachable))
    (func (export "outer") (result i32) (i32.add (i32.const 500) (call $inner))))";
  for (const auto& [name, result] : {std::pair{"inner", 1002U}, std::pair{"outer", 1502U}}) {
    FakeTier tier;
    tier.loop_to_take = 3;
    tier.loop_state.resize(6);
    Program program(load_text(text, {}, &tier));
    EXPECT_EQ(program.call(name), Slots{result});
    const rt::Slot box = rt::raw(rt::reference_to(program.store().context().pending));
    EXPECT_THAT(tier.loop_state, ElementsAre(2, 11, 12, box, 13, 1));
  }
}

}  // namespace
}  // namespace backstop::interp
