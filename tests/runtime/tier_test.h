// A fixture for tests that run guest code, through the public API, on each tier of this build.
#pragma once

#include <backstop/backstop.h>
#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/wat.h"

namespace backstop::test {

class TierTest : public testing::TestWithParam<Tier> {
 public:
  static std::vector<Tier> tiers() {
    if (!has_jit()) {
      return {Tier::interp};
    }
    return {Tier::interp, Tier::jit, Tier::automatic, Tier::stress};
  }

  static std::string name(const testing::TestParamInfo<Tier>& info) {
    const std::vector<std::string> names{"auto", "interp", "jit", "stress"};
    return names.at(static_cast<size_t>(info.param));
  }

 protected:
  Module load(std::string_view text) const { return Module::from_bytes(engine, wat_to_wasm(text)); }
  Module load_gc(std::string_view text) const {
    return Module::from_bytes(engine, gc_wat_to_wasm(text));
  }

  Engine engine{{.tier = GetParam()}};
};

template <typename T>
std::optional<TrapKind> trap_of(const Result<T>& result) {
  const Trap* trap = result.ok() ? nullptr : result.failure().trap();
  return trap == nullptr ? std::nullopt : std::optional{trap->kind()};
}

}  // namespace backstop::test

#define BACKSTOP_RUN_ON_EVERY_TIER(suite)                                                   \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(::backstop::test::TierTest::tiers()), \
                           ::backstop::test::TierTest::name)
