// Arguments, environment, clocks and randomness, and how commands and reactors start and end.

#include <gmock/gmock.h>

#include <ctime>

#include "tests/wasi/guest.h"

namespace backstop::test {
namespace {

class Process : public GuestTest {
 protected:
  std::vector<std::string> strings(const std::string& kind) {
    EXPECT_EQ(call(kind + "_sizes_get", {result, result + 8}), error::none);
    const uint64_t count = word_at(result);
    // At the very end of memory, so that one byte more would fail.
    const uint64_t buffer = memory_size - word_at(result + 8);
    EXPECT_EQ(call(kind + "_get", {result, buffer}), error::none);
    std::vector<std::string> found(count);
    for (uint64_t index = 0; index < count; ++index) {
      found[index] = memory->c_string(word_at(result + (index * pointer_size)));
    }
    return found;
  }

  Instance instantiate(std::string_view text) {
    Linker linker{store};
    add_wasi(linker);
    return linker.instantiate(Module::from_text(engine, text));
  }
};
INSTANTIATE_TEST_SUITE_P(, Process, testing::ValuesIn(configurations()), configuration_name);

TEST_P(Process, SeesTheArgumentsAndEnvironmentThatItIsGiven) {
  const std::vector<std::string> arguments = {"program", "", "two words", "größe"};
  start({.arguments = arguments, .environment = {"A=1", "EMPTY="}});
  EXPECT_EQ(strings("args"), arguments);
  EXPECT_THAT(strings("environ"), testing::ElementsAre("A=1", "EMPTY="));
}

TEST_P(Process, SeesNothingByDefault) {
  start({});
  EXPECT_THAT(strings("args"), testing::IsEmpty());
  EXPECT_THAT(strings("environ"), testing::IsEmpty());
  EXPECT_EQ(read(0), "");
  write(1, "discarded");
}

TEST_P(Process, ReadsClocks) {
  start({});
  const auto before = static_cast<uint64_t>(std::time(nullptr));
  ASSERT_EQ(call("clock_time_get", {0, 1, result}), error::none);
  EXPECT_THAT(at<uint64_t>(result) / 1'000'000'000,
              testing::AllOf(testing::Ge(before), testing::Le(std::time(nullptr) + 1)));
  for (int clock = 0; clock < 4; ++clock) {
    ASSERT_EQ(call("clock_res_get", {clock, result}), error::none);
    EXPECT_GT(at<uint64_t>(result), 0U);
  }
  EXPECT_EQ(call("clock_time_get", {4, 1, result}), error::inval);
  EXPECT_EQ(call("sched_yield", {}), error::none);
  EXPECT_EQ(call("proc_raise", {0}), error::nosys);
}

TEST_P(Process, GetsRandomBytesExactlyWhereItAsks) {
  start({});
  constexpr uint64_t size = 3'000'000;
  const uint64_t buffer = allocate(size + 16);
  ASSERT_EQ(call("random_get", {buffer, size}), error::none);
  EXPECT_NE(text_at(buffer + size - 16, 16), std::string(16, '\0'));
  EXPECT_EQ(text_at(buffer + size, 16), std::string(16, '\0'));
}

TEST_P(Process, ACommandEndsWithItsStatusPastEveryHandler) {
  EXPECT_EQ(run_command(instantiate(R"((module (func (export "_start"))))")), 0);
  EXPECT_THROW(run_command(instantiate(R"((module (func (export "_start") unreachable)))")), Trap);
  EXPECT_EQ(run_command(instantiate(R"((module
    (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
    (func (export "_start")
      (try (do (call $exit (i32.const 7))) (catch_all))
      unreachable)))")),
            7);
}

TEST_P(Process, AReactorIsInitializedIfItAsks) {
  const Instance reactor = instantiate(R"((module
    (global $state (export "state") (mut i32) (i32.const 0))
    (func (export "_initialize") (global.set $state (i32.const 5)))
    (func (export "get") (result i32) (global.get $state))))");
  initialize_reactor(reactor);
  EXPECT_EQ(reactor.func<int32_t()>("get")(), 5);
  EXPECT_NO_THROW(initialize_reactor(instantiate("(module)")));
}

TEST_P(Process, AnUnknownOrMistypedImportDoesNotLink) {
  for (const std::string name : {"fd_write", "fd_teleport"}) {
    const std::string text =
        R"((module (import "wasi_snapshot_preview1" ")" + name + R"(" (func))))";
    EXPECT_THAT([&] { instantiate(text); },
                testing::ThrowsMessage<LinkError>(testing::HasSubstr(name)));
  }
}

}  // namespace
}  // namespace backstop::test
