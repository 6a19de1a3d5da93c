// Which functions `auto` compiles, and that their code is right when the profile stops being true.
#include <fmt/format.h>

#include <cstdlib>

#include "tests/api/fixture.h"

namespace backstop::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Engine engine_that_waits(std::string& listings) {
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs.
  setenv("BACKSTOP_WAIT_FOR_JIT", "1", 1);
  Engine engine{{.dump_ir = [&listings](std::string_view listing) { listings += listing; }}};
  unsetenv("BACKSTOP_WAIT_FOR_JIT");
  // NOLINTEND(concurrency-mt-unsafe)
  return engine;
}

class TierUp : public testing::Test {
 protected:
  Instance instantiate(std::string_view text) {
    return linker.instantiate(Module::from_text(engine, text));
  }

  // How many functions are compiled when each of `count` has been called, and is then called 500
  // times.
  uint64_t compiled_of_lukewarm(int count) {
    std::string text = "(module";
    for (int number = 0; number < count; ++number) {
      text += fmt::format(R"((func (export "{}") (drop (i32.add (i32.const 1) (i32.const 2)))))",
                          number);
    }
    const Instance instance = instantiate(text + ")");
    for (const int calls : {1, 500}) {
      for (int number = 0; number < count; ++number) {
        const auto function = instance.func<void()>(std::to_string(number));
        for (int call = 0; call < calls; ++call) {
          function();
        }
      }
    }
    return engine.statistics().functions_compiled;
  }

  std::string listings;
  Engine engine = engine_that_waits(listings);
  Store store{engine};
  Linker linker{store};
};

TEST_F(TierUp, ASmallProgramsLukewarmFunctionsStayInterpreted) {
  EXPECT_EQ(compiled_of_lukewarm(100), 0);
}

TEST_F(TierUp, ALargeProgramsLukewarmFunctionsAreCompiled) {
  EXPECT_EQ(compiled_of_lukewarm(1100), 1100);
}

TEST_F(TierUp, AnyFunctionMayTakeThePlaceOfTheUsualCallee) {
  const Instance other = instantiate(R"(
    (module (func (export "third") (param i32) (result i32) (i32.const 3))))");
  linker.define("other", "third", other.func("third"));
  const Instance instance = instantiate(R"(
    (module
      (import "other" "third" (func $third (param i32) (result i32)))
      (tag $odd)
      (table 5 funcref)
      (elem (i32.const 0) $usual $second $third $wrong)
      (func $usual (param i32) (result i32)
        (if (i32.eq (local.get 0) (i32.const -1)) (then (throw $odd)))
        (i32.div_u (i32.const 1000) (local.get 0)))
      (func $second (param i32) (result i32) (i32.const 2))
      (func $wrong)
      (func $apply (export "apply") (param i32) (result i32)
        (i32.add
          (i32.const 10000)
          (try (result i32)
            (do (call_indirect (param i32) (result i32) (local.get 0) (i32.const 0)))
            (catch $odd (i32.const 7)))))
      (func (export "use") (param i32)
        (table.set 0 (i32.const 0) (table.get 0 (local.get 0))))))");
  const auto apply = instance.func<int32_t(int32_t)>("apply");
  const auto use = instance.func<void(int32_t)>("use");
  for (int round = 0; round < 5000; ++round) {
    ASSERT_EQ(apply(10), 10100);
  }
  ASSERT_THAT(listings.substr(listings.find("(apply)")), HasSubstr("i32.div_u"));

  EXPECT_EQ(apply(-1), 10007);
  EXPECT_THAT(names_in(trap_of(apply.try_call(0)).backtrace()), ElementsAre("usual", "apply"));
  use(1);
  EXPECT_EQ(apply(10), 10002);
  use(2);
  EXPECT_EQ(apply(10), 10003);
  use(3);
  EXPECT_EQ(trap_of(apply.try_call(10)).kind(), TrapKind::indirect_call_type_mismatch);
  use(4);
  const Trap null = trap_of(apply.try_call(10));
  EXPECT_EQ(null.kind(), TrapKind::uninitialized_element);
  EXPECT_THAT(names_in(null.backtrace()), ElementsAre("apply"));
}

}  // namespace
}  // namespace backstop::test
