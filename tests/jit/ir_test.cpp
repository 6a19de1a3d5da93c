// The IR: what translation and the passes make of small functions, and what the verifier refuses.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <regex>
#include <stdexcept>

#include "jit/ir/builder.h"
#include "jit/ir/printer.h"
#include "jit/ir/verifier.h"
#include "tests/jit/graph.h"

namespace backstop::test {
namespace {

using namespace jit::ir;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

// Without the numbers of values, which say nothing.
std::string text_of(std::string_view module) {
  return std::regex_replace(to_string(Graph{module}.function), std::regex{"v[0-9]+"}, "v");
}

TEST(Ir, AHandlerIsAMergeOfTheCallsThatReachIt) {
  const std::string text = text_of(R"(
    (module
      (import "host" "f" (func $f))
      (func (result i32) (local $step i32)
        (try
          (do
            (local.set $step (i32.const 1)) (call $f)
            (local.set $step (i32.const 2)) (call $f)
            (return (i32.const 0)))
          (catch_all))
        (local.get $step)))
  )");
  EXPECT_THAT(text, HasSubstr("on_throw"));
  EXPECT_THAT(text, HasSubstr("cold\n  v: i32 = phi 1, 2\n"));
  EXPECT_THAT(text, Not(HasSubstr("box_exception")));
}

TEST(Ir, AThrowThatItsOwnFunctionCatchesCallsNothing) {
  const std::string text = text_of(R"(
    (module
      (tag $error (param i32))
      (func (result i32)
        (try (result i32) (do (throw $error (i32.const 7))) (catch $error))))
  )");
  EXPECT_THAT(text, HasSubstr("ret v"));
  EXPECT_THAT(text, Not(HasSubstr("call")));
}

TEST(Ir, OnlyACallThatMayThrowIsChecked) {
  const auto calling = [](const std::string& statement) {
    return text_of("(module (tag $error) (func $callee " + statement +
                   " (return_call $callee)) (func (call $callee)))");
  };
  EXPECT_THAT(calling("(throw $error)"), HasSubstr("call #0 propagates"));
  EXPECT_THAT(calling(""), HasSubstr("call #0\n"));
}

TEST(Ir, InliningFoldsBranchesAndChecksOnConstants) {
  EXPECT_EQ(text_of(R"(
    (module
      (func $scale (param $value i32) (param $divisor i32) (result i32)
        (if (i32.eqz (local.get $divisor)) (then (unreachable)))
        (i32.div_u (local.get $value) (local.get $divisor)))
      (func (param i32) (result i32) (call $scale (local.get 0) (i32.const 8))))
  )"),
            "b0: frequency 1\n"
            "  v: i32 = parameter #0\n"
            "  jump -> b1\n"
            "b1 <- b0: frequency 1\n"
            "  v: i32 = i32.shr_u v, 3\n"
            "  ret v\n");
}

TEST(Ir, InlinesMoreWhereACallRunsMoreOften) {
  const auto is_inlined = [](std::string_view callee, std::string_view caller) {
    const std::string text = text_of(fmt::format(
        R"(
      (module
        (import "host" "f" (func $f))
        (global $count (mut i32) (i32.const 0))
        (func $callee {0} {0} {0} {0} {1})
        (func {2})))",
        "(global.set $count (i32.add (global.get $count) (i32.const 1)))", callee, caller));
    return text.find("call #1") == std::string::npos;
  };
  const std::string_view in_a_loop = "(loop (call $callee) (br 0))";
  EXPECT_TRUE(is_inlined("", "(call $callee)"));
  EXPECT_FALSE(is_inlined("", "(try (do (call $f)) (catch_all (call $callee)))"));
  EXPECT_FALSE(is_inlined("(call $f)", "(call $callee)"));
  EXPECT_TRUE(is_inlined("(call $f)", in_a_loop));
}

TEST(Ir, CodeAfterNestedLoopsIsAsFrequentAsCodeBefore) {
  const Graph graph{R"(
    (module
      (func (param i32)
        (loop $outer
          (loop $inner (br_if $inner (local.get 0)))
          (br_if $outer (local.get 0)))))
  )"};
  const Function& function = graph.function;
  ASSERT_EQ(function.loops.size(), 3U);
  const Loop& inner = function.loops[LoopId{1}];
  EXPECT_EQ(inner.depth, 2U);
  EXPECT_FLOAT_EQ(function.blocks[inner.header].frequency, 64);
  EXPECT_FLOAT_EQ((function.blocks.end() - 1)->frequency, 1);
}

// An if-else whose arms each define a value.
class Verifier : public testing::Test {
 protected:
  Verifier() {
    const Value condition = builder.append({.op = Op::parameter, .type = Type::i32});
    const std::array arms{builder.add_block(), builder.add_block()};
    const BlockId merge = builder.add_block();
    builder.branch(condition, arms[0], arms[1]);
    for (const BlockId arm : arms) {
      builder.start(arm);
      in_last_arm = builder.integer(rt::Opcode::i32_add, condition, 1);
      builder.jump(merge);
    }
    builder.start(merge);
  }

  void verify_returning(Value value) {
    builder.terminate({.op = Op::ret}, {&value, 1});
    builder.finish();
    verify(function);
  }

  jit::Arena arena;
  Function function;
  Builder builder{function};
  Value in_last_arm{};
};

TEST_F(Verifier, AcceptsAWellFormedFunction) {
  EXPECT_NO_THROW(verify_returning(builder.i32(0)));
}

TEST_F(Verifier, RefusesAUseThatItsDefinitionDoesNotDominate) {
  EXPECT_THAT([&] { verify_returning(in_last_arm); },
              ThrowsMessage<std::logic_error>(HasSubstr("does not dominate")));
}

TEST_F(Verifier, RefusesAnOperandOfTheWrongType) {
  const Value sum = builder.numeric(rt::Opcode::i64_add, {builder.i64(1), builder.i32(1)});
  EXPECT_THAT([&] { verify_returning(sum); },
              ThrowsMessage<std::logic_error>(HasSubstr("wrong operand type")));
}

TEST_F(Verifier, RefusesAPhiThatLacksAnInput) {
  const Value phi = function.add({.op = Op::phi, .type = Type::i32}, std::array{builder.i32(0)});
  (function.blocks.end() - 1)->phis.push_back(phi);
  EXPECT_THAT([&] { verify_returning(phi); },
              ThrowsMessage<std::logic_error>(HasSubstr("one input for each edge")));
}

}  // namespace
}  // namespace backstop::test
