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

}  // namespace
}  // namespace backstop::test
