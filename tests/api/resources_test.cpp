// What the host's own entities cost, and interruption with the default options.
#include <thread>

#include "tests/api/fixture.h"

namespace backstop::test {
namespace {

BACKSTOP_SUITE_ON_EVERY_TIER(Resources);

TEST_P(Resources, EntitiesOfTheHostCountAgainstTheMemoryLimit) {
  const std::function<void(Store&)> makers[] = {
      [](Store& in) {
        Func{in, [] {}};
      },
      [](Store& in) { Tag<int32_t>{in}; },
      [](Store& in) {
        Global{in, {ValueType::i32, false}, Value{0}};
      },
      [](Store& in) {
        Table{in, {ValueType::funcref, 0, 0}, Ref{}};
      },
  };
  for (const auto& make : makers) {
    Store limited{engine, {.max_memory = page_size}};
    const auto make_many = [&] {
      for (int count = 0; count < 100'000; ++count) {
        make(limited);
      }
    };
    EXPECT_THAT(make_many, testing::ThrowsMessage<ResourceError>(testing::HasSubstr("limit")));
  }
}

TEST_P(Resources, AMemoryThatFillsTheLimitLeavesRoomForImports) {
  Store limited{engine, {.max_memory = page_size}};
  const Memory memory{limited, {.min = 1}};
  for (int32_t number = 0; number < 1000; ++number) {
    ASSERT_EQ(Func(limited, [number] { return number; }).typed<int32_t()>()(), number);
  }
}

TEST_P(Resources, AnInterrupterStopsALoopOnADefaultEngine) {
  const Engine plain{{.tier = GetParam()}};
  Store own{plain};
  Linker imports{own};
  std::jthread watchdog;
  imports.define("host", "started",
                 [&] { watchdog = std::jthread{[&] { own.interrupter().interrupt(); }}; });
  const Instance guest = imports.instantiate(Module::from_text(plain, R"(
    (import "host" "started" (func $started))
    (func (export "spin") (call $started) (loop (br 0)))
  )"));
  EXPECT_EQ(trap_of(guest.func("spin").try_call()).kind(), TrapKind::interrupted);
}

}  // namespace
}  // namespace backstop::test
