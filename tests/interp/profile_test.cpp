// What the interpreter counts for the compiler.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "interp/function_code.h"
#include "interp/interpreter.h"
#include "tests/interp/program.h"

namespace backstop::interp {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;

class NeverCompiles final : public rt::TierUpPolicy {
 public:
  int32_t next_budget() const override { return INT32_MAX; }
  bool on_hot_call(rt::FunctionInstance& /*function*/) noexcept override { return false; }
  bool on_hot_loop(rt::Context& /*context*/, rt::FunctionInstance& /*function*/,
                   rt::CodeOffset /*loop*/) noexcept override {
    return false;
  }
};

// After `run` has been called with each number below `calls`.
rt::Profile profile_of(std::string_view text, uint32_t calls, bool has_policy = true) {
  NeverCompiles policy;
  Program program(load_text(text, {}, has_policy ? &policy : nullptr));
  for (uint32_t argument = 0; argument < calls; ++argument) {
    EXPECT_TRUE(program.call("run", {argument}));
  }
  const rt::FunctionInstance& run = program.function("run");
  return code_of(run).module->profile(run.index);
}

auto ran(uint32_t runs) {
  return Field(&rt::Profile::Count::runs, runs);
}

constexpr std::string_view branches = R"(
  (func (export "run") (param $n i32)
    (br_if 0 (i32.lt_u (local.get $n) (i32.const 7)))
    (if (i32.eq (local.get $n) (i32.const 9)) (then (return)))
    (loop (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))))";

TEST(Profile, CountsCallsBranchesAndIterations) {
  const rt::Profile profile = profile_of(branches, 10);
  EXPECT_EQ(profile.runs, 10);
  EXPECT_THAT(profile.counts, ElementsAre(ran(3), ran(1), ran(7 + 8), ran(2)));
}

TEST(Profile, IsEmptyBeforeTheFirstCallAndInTheLastTier) {
  EXPECT_EQ(profile_of(branches, 0).runs, 0);
  EXPECT_EQ(profile_of(branches, 10, /*has_policy=*/false).runs, 0);
}

TEST(Profile, CountsACaseWhereItsLabelIsFirstNamed) {
  const rt::Profile profile = profile_of(R"(
    (func (export "run") (param i32)
      (block $c (block $b (block $a (br_table $a $a $b $a $c (local.get 0)))))))",
                                         10);
  ASSERT_THAT(profile.counts, ElementsAre(ran(3), ran(1), ran(6)));
  const rt::CodeOffset table = profile.counts.front().offset;
  EXPECT_EQ(profile.count_at(rt::Profile::case_offset(table, 2)), 1);
  EXPECT_EQ(profile.count_at(rt::Profile::case_offset(table, 3)), 0);
  EXPECT_EQ(profile.count_at(rt::Profile::case_offset(table, 4)), 6);
}

TEST(Profile, FindsTheUsualCalleeIfThereIsOne) {
  constexpr std::string_view text = R"(
    (table funcref (elem $rare $usual))
    (func $rare)
    (func $usual)
    (func (export "run") (param i32) (call_indirect (i32.ne (local.get 0) (i32.const 0)))))";
  EXPECT_THAT(profile_of(text, 2).callees, IsEmpty());
  const rt::Profile profile = profile_of(text, 10);
  ASSERT_EQ(profile.callees.size(), 1);
  EXPECT_EQ(profile.callees.front().function, rt::FunctionIndex{1});
  EXPECT_EQ(profile.callees.front().lead, 9 - 1);
}

TEST(Profile, CountsEachCatchClause) {
  const rt::Profile profile = profile_of(R"(
    (tag $first)
    (tag $second)
    (func (export "run") (param i32)
      (try
        (do (if (local.get 0) (then (throw $second))) (throw $first))
        (catch $first)
        (catch $second))))",
                                         5);
  EXPECT_EQ(profile.runs_of({rt::RegionIndex{0}, 0}), 1);
  EXPECT_EQ(profile.runs_of({rt::RegionIndex{0}, 1}), 4);
}

}  // namespace
}  // namespace backstop::interp
