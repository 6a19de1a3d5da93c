// A store and a linker on each tier that the build has.
#pragma once

#include <backstop/backstop.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

namespace backstop::test {

class OnEveryTier : public testing::TestWithParam<Tier> {
 protected:
  Instance instantiate(std::string_view text) {
    return linker.instantiate(Module::from_text(engine, text));
  }

  Engine engine{{.tier = GetParam(), .interruptible_loops = true}};
  Store store{engine};
  Linker linker{store};
};

inline std::vector<Tier> available_tiers() {
  if (!has_jit()) {
    return {Tier::interp, Tier::automatic};
  }
  return {Tier::interp, Tier::jit, Tier::automatic, Tier::stress};
}

inline std::string tier_name(const testing::TestParamInfo<Tier>& info) {
  const std::vector<std::string> names{"auto", "interp", "jit", "stress"};
  return names.at(static_cast<size_t>(info.param));
}

// The message of the `Expected` that `action` throws.
template <typename Expected, typename Action>
std::string message_of(const Action& action) {
  try {
    static_cast<void>(action());
  } catch (const Expected& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

// The trap that ended a call. Anything else is thrown, and fails the test.
template <typename T>
Trap trap_of(const Result<T>& result) {
  if (result.failure().trap() == nullptr) {
    result.failure().raise();
  }
  return *result.failure().trap();
}

inline std::vector<std::string> names_in(const Backtrace& backtrace) {
  std::vector<std::string> names;
  names.reserve(backtrace.frames.size());
  for (const Frame& frame : backtrace.frames) {
    names.push_back(frame.function_name);
  }
  return names;
}

}  // namespace backstop::test

#define BACKSTOP_SUITE_ON_EVERY_TIER(Suite) \
  using Suite = OnEveryTier;                \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(available_tiers()), tier_name)

#define EXPECT_ERROR(Expected, expression, text) \
  EXPECT_THAT(message_of<Expected>([&] { return expression; }), testing::HasSubstr(text))
