// A process that has compiled code may fork, and both sides may go on compiling.
#include <backstop/backstop.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>

#include "tests/generator/isolation.h"
#include "tests/limits/process_size.h"
#include "tests/runtime/tier_test.h"
#include "tests/support/sanitizers.h"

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

// What a child says of two calls, if its parent could map only `room` more bytes when it forked.
generator::Finding call_in_child_with(rlim_t room, const Instance& instance) {
  const auto in_child = [&] {
    std::string said;
    for (const char* name : {"early", "late"}) {
      const Result<int32_t> result = instance.func<int32_t()>(name).try_call();
      said += (result.ok() ? std::to_string(result.value()) : result.failure().message()) + ";";
    }
    return said;
  };
  test::limit_address_space(room);
  return generator::run_isolated(in_child, std::chrono::seconds{60});
}

TEST_P(Fork, WorksOrSaysWhyNotWhereAddressSpaceIsShort) {
  if (test::is_sanitized) {
    GTEST_SKIP() << "a sanitizer's own memory does not fit under the limit";
  }
  // Megabytes of machine code, which no spare part of the C heap can hold.
  std::string text = R"((memory 1)
    (func (export "late") (result i32) (i32.const 20))
    (func (export "early") (result i32))";
  for (int count = 0; count < 40'000; ++count) {
    text += "(memory.copy (i32.const 0) (i32.const 128) (i32.const 128))";
  }
  const Module module = load(text + "(i32.const 1))");
  const auto fork_with = [&](rlim_t room) {
    const auto in_parent = [&] {
      Store store{engine};
      const Instance instance = Linker{store}.instantiate(module);
      instance.func("early").call();
      instance.func("early").call();
      const std::vector<std::vector<char>> spare_heap = test::use_up_spare_heap();
      return call_in_child_with(room, instance);
    };
    return generator::run_isolated(in_parent, std::chrono::seconds{60}).value_or("");
  };

  EXPECT_EQ(fork_with(rlim_t{64} << 20), "1;20;");
  if (GetParam() == Tier::jit) {
    EXPECT_THAT(fork_with(rlim_t{1} << 20), testing::StartsWith("the system refused this child"));
  }
}

BACKSTOP_RUN_ON_EVERY_TIER(Fork);

}  // namespace
}  // namespace backstop
