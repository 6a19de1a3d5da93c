// What binding.h offers beyond the calls that script mode's tests make all the time.

#include <backstop/binding.h>

#include "tests/api/fixture.h"

namespace backstop::test {
namespace {

BACKSTOP_SUITE_ON_EVERY_TIER(Redirection);

TEST_P(Redirection, OnlyTheImportsOfThatFunctionChange) {
  const Func one{store, [] { return 1; }};
  linker.define("host", "first", one);
  linker.define("host", "second", [] { return 20; });
  const Instance guest = instantiate(R"(
    (import "host" "first" (func $first (result i32)))
    (import "host" "second" (func $second (result i32)))
    (func (export "sum") (result i32) (i32.add (call $first) (call $second)))
  )");
  const auto sum = guest.func<int32_t()>("sum");
  EXPECT_EQ(sum(), 21);
  redirect_imports(one, Func{store, [] { return 3; }});
  EXPECT_EQ(sum(), 23);
  EXPECT_EQ(sum(), 23);
}

TEST_P(Redirection, AnotherTypeOrStoreIsRefused) {
  const Func one{store, [] { return 1; }};
  const Func without_result{store, [] {}};
  EXPECT_ERROR(UsageError, redirect_imports(one, without_result), "same type");
  Store other{engine};
  const Func foreign{other, [] { return 1; }};
  EXPECT_ERROR(UsageError, redirect_imports(one, foreign), "another store");
}

BACKSTOP_SUITE_ON_EVERY_TIER(StackMarks);

std::vector<std::string> subjects_of(const Backtrace& backtrace) {
  std::vector<std::string> subjects;
  for (const BacktraceLine& line : lines_of(backtrace)) {
    subjects.push_back(line.subject);
  }
  return subjects;
}

TEST_P(StackMarks, TheyDivideTheFramesWhereTheHostRuns) {
  using ::testing::ElementsAre;
  const StackMark* outer = nullptr;
  linker.define("host", "enter", [&](Caller& caller) {
    const StackMark mark{caller};
    outer = &mark;
    caller.instance().func<void()>("third")();
  });
  bool has_looked = false;
  linker.define("host", "look", [&](Caller& caller) {
    const StackMark inner{caller};
    EXPECT_THAT(subjects_of(inner.frames_since(outer)), ElementsAre("third"));
    EXPECT_THAT(subjects_of(outer->frames_since(nullptr)), ElementsAre("second", "first"));
    EXPECT_THAT(subjects_of(inner.frames_since(nullptr)), ElementsAre("third", "second", "first"));
    const Backtrace few = inner.frames_since(nullptr, 1);
    EXPECT_THAT(subjects_of(few), ElementsAre("third", "... 2 more frames"));
    EXPECT_EQ(inner.frames_since(nullptr, 0).omitted, 3U);
    has_looked = true;
  });
  const Instance guest = instantiate(R"(
    (import "host" "enter" (func $enter))
    (import "host" "look" (func $look))
    (func $first (export "first") (call $second))
    (func $second (call $enter))
    (func $third (export "third") (call $look))
  )");
  guest.func<void()>("first")();
  EXPECT_TRUE(has_looked);
}

}  // namespace
}  // namespace backstop::test
