// A process that has compiled code may fork, and both sides may go on compiling.
#include <backstop/backstop.h>
#include <gtest/gtest.h>

#include "tests/generator/isolation.h"
#include "tests/runtime/tier_test.h"

namespace backstop {
namespace {

using Fork = test::TierTest;

TEST_P(Fork, GivesTheChildItsOwnMachineCode) {
  auto store = std::make_unique<Store>(engine);
  const Instance instance = Linker{*store}.instantiate(load(R"(
    (func (export "early") (result i32) (i32.const 1))
    (func (export "late") (result i32) (i32.const 20)))"));
  const auto early = instance.func<int32_t()>("early");
  const auto late = instance.func<int32_t()>("late");
  EXPECT_EQ(early(), 1);

  const auto in_child = [&] {
    const int32_t sum = early() + late();
    store.reset();  // Frees the code.
    return std::to_string(sum);
  };
  EXPECT_EQ(generator::run_isolated(in_child, std::chrono::seconds{60}), "21");
  EXPECT_EQ(early() + late(), 21);
}

BACKSTOP_RUN_ON_EVERY_TIER(Fork);

}  // namespace
}  // namespace backstop
