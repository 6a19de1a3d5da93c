// An exception's way through frames: its box, its trail, the frame walker and the trace.
#include "runtime/unwind/propagation.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>

#include "runtime/store/store.h"
#include "tests/runtime/tier_test.h"

namespace backstop {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::vector<std::string> names_in(const Backtrace& backtrace) {
  std::vector<std::string> names;
  names.reserve(backtrace.frames.size());
  for (const Frame& frame : backtrace.frames) {
    names.push_back(frame.function_name);
  }
  return names;
}

TEST(Boxing, CopiesTheScratchRecordOnceForEachThrow) {
  rt::Store store;
  rt::Context& context = store.context();
  const rt::TagInstance& tag = store.add_tag(rt::function_type(std::array{rt::i64_type}, {}));

  *rt::begin_throw(context, tag) = 41;
  context.pending->trail.append(rt::Site{7});
  rt::Exception* box = rt::box_pending(context);
  ASSERT_NE(box, nullptr);
  EXPECT_NE(box, context.scratch);
  EXPECT_EQ(rt::box_pending(context), box);

  *rt::begin_throw(context, tag) = 42;
  EXPECT_EQ(context.pending->trail.length(), 0);
  rt::rethrow(context, *box);
  EXPECT_EQ(rt::box_pending(context), box);
  EXPECT_EQ(box->tag, &tag);
  EXPECT_EQ(*box->payload(), 41);
  EXPECT_EQ(box->trail.sites[rt::Trail::position(0)], rt::Site{7});
}

TEST(Boxing, RecentThrowsOutliveTheirBoxes) {
  rt::Store store;
  rt::Context& context = store.context();
  const rt::TagInstance& tag = store.add_tag(rt::function_type(std::array{rt::i64_type}, {}));
  // The first box takes the heap's slow path, and the second its quick one.
  for (const rt::Slot payload : {41, 42}) {
    *rt::begin_throw(context, tag) = payload;
    context.pending->trail.append(rt::Site{7});
    rt::box_pending(context)->trail.append(rt::Site{payload});
  }
  store.heap().collect();

  const std::vector<const rt::Exception*> recent = rt::ScratchRecords::recent(*context.scratch);
  ASSERT_EQ(recent.size(), 2);
  for (const rt::Exception* thrown : recent) {
    const rt::Slot payload = thrown == recent.front() ? 42 : 41;
    EXPECT_FALSE(thrown->is_box());
    EXPECT_EQ(thrown->tag, &tag);
    EXPECT_EQ(*thrown->payload(), payload);
    EXPECT_EQ(thrown->trail.length(), 2);
    EXPECT_EQ(thrown->trail.sites[rt::Trail::position(0)], rt::Site{7});
    EXPECT_EQ(thrown->trail.sites[rt::Trail::position(1)], rt::Site{payload});
  }
}

TEST(Boxing, LeavesTheExceptionPendingWhenTheHeapIsFull) {
  rt::Store store{{.max_memory = 0}};
  rt::begin_throw(store.context(), store.add_tag(rt::function_type({}, {})));
  EXPECT_EQ(rt::box_pending(store.context()), nullptr);
  EXPECT_EQ(store.context().pending, store.context().scratch);
}

class Unwinding : public test::TierTest {
 protected:
  Unwinding() {
    engine = Engine{
        {.tier = GetParam(), .trace_unwind = [this](std::string_view line) { trace += line; }}};
  }

  // Calls the export "main", which may import "host" "throw" and "host" "reenter".
  Result<> run(std::string_view text) {
    store_.emplace(engine);
    const Tag<int32_t> foreign{*store_};
    Linker linker{*store_};
    linker.define("host", "throw", [foreign]() -> Result<> { return foreign(3); });
    linker.define("host", "reenter",
                  [](Caller& caller) { caller.instance().func("inner").call(); });
    return linker.instantiate(load(text)).func<void()>("main").try_call();
  }

  std::string trace;

 private:
  std::optional<Store> store_;
};

TEST_P(Unwinding, ATrapWalksTheFramesOnBothSidesOfAHostCall) {
  const Result<> result = run(R"(
    (import "host" "reenter" (func $reenter))
    (func $deepest unreachable)
    (func $replaced (return_call $deepest))
    (func $inner (export "inner") (call $replaced))
    (func $outer (call $reenter))
    (func $main (export "main") (call $outer)))");
  EXPECT_THAT(names_in(result.failure().trap()->backtrace()),
              ElementsAre("deepest", "inner", "outer", "main"));
}

TEST_P(Unwinding, ARethrowContinuesTheTrail) {
  const Result<> result = run(R"(
    (tag $e)
    (func $thrower (throw $e))
    (func $other (try (do (call $thrower)) (catch_all)))
    (func $cleanup (try (do (call $thrower)) (catch_all (call $other) (rethrow 0))))
    (func $main (export "main") (call $cleanup)))");
  EXPECT_THAT(names_in(result.failure().exception()->backtrace()),
              ElementsAre("thrower", "cleanup", "main"));
}

TEST_P(Unwinding, ALongTrailKeepsBothEnds) {
  for (const uint64_t length : {rt::Trail::capacity, rt::Trail::capacity + 1, uint64_t{103}}) {
    const Result<> result = run(R"(
      (tag $e)
      (func $thrower (throw $e))
      (func $descend (param i32)
        (if (i32.eqz (local.get 0)) (then (call $thrower)))
        (call $descend (i32.sub (local.get 0) (i32.const 1))))
      (func $main (export "main") (call $descend (i32.const )" +
                                std::to_string(length - 3) + ")))");
    const Backtrace backtrace = result.failure().exception()->backtrace();
    std::vector<std::string> expected(rt::Trail::capacity, "descend");
    expected.front() = "thrower";
    expected.back() = "main";
    EXPECT_EQ(names_in(backtrace), expected);
    EXPECT_EQ(backtrace.omitted, length - rt::Trail::capacity);
  }
}

TEST_P(Unwinding, ATrailNamesEachFrameInItsOwnInstance) {
  Store store{engine};
  Linker linker{store};
  const Instance library = linker.instantiate(load(R"(
    (tag $e)
    (func $thrower (loop (throw $e)))
    (func $entry (export "entry") (loop (call $thrower))))"));
  linker.define("library", "entry", library.func("entry"));
  const Instance program = linker.instantiate(load(R"(
    (import "library" "entry" (func $entry))
    (func $forward (call $entry))
    (func $main (export "main") (call $forward)))"));
  for (int round = 0; round < 2; ++round) {
    const Result<> result = program.func<void()>("main").try_call();
    EXPECT_THAT(names_in(result.failure().exception()->backtrace()),
                ElementsAre("thrower", "entry", "forward", "main"));
  }
}

TEST_P(Unwinding, TheTraceShowsEachThrowFrameAndCatch) {
  EXPECT_TRUE(run(R"(
    (tag $e (param i32 f64))
    (func $_Z5innerv (throw $e (i32.const -7) (f64.const 0.5)))
    (func $middle (call $_Z5innerv))
    (func $main (export "main") (try (do (call $middle)) (catch $e (drop) (drop)))))"));
  EXPECT_EQ(trace, R"(throw $e (i32 -7, f64 0.5) in inner() at 0x38
  leave inner() at 0x38
  leave middle at 0x3d
  caught in main at 0x44 by catch $e of the try at 0x42
)");
}

TEST_P(Unwinding, TheTraceShowsWhatADepthResolvedTo) {
  EXPECT_TRUE(run(R"(
    (tag $e)
    (func $main (export "main")
      try $outer
        try $caught
          throw $e
        catch $e
          block
            try
              rethrow $caught
            delegate $outer
          end
        end
      catch_all
      end))"));
  EXPECT_EQ(trace, R"(throw $e () in main at 0x2a
  caught in main at 0x2a by catch $e of the try at 0x28
rethrow 2 of $e () in main at 0x32
      0  try at 0x30
      1  block at 0x2e
      2  catch $e at 0x2c  <- caught this exception
      3  try at 0x26
      4  function at 0x25
  delegate 2 in main at 0x34
      0  block at 0x2e
      1  catch $e at 0x2c
      2  try at 0x26  <- the search goes on in the try at 0x26
      3  function at 0x25
  caught in main at 0x32 by catch_all of the try at 0x26
)");
}

TEST_P(Unwinding, TheTraceShowsAThrowByTheHostAndADelegateToTheCaller) {
  EXPECT_FALSE(run(R"(
    (import "host" "throw" (func $throw))
    (func (export "main") try call $throw delegate 0))"));
  EXPECT_EQ(trace, R"(throw a foreign tag (i32 3) in the host
  delegate 0 in function 1 at 0x35
      0  function at 0x30  <- the search goes on in the caller
  leave function 1 at 0x33
)");
}

TEST_P(Unwinding, TheTraceFoldsADeepControlStack) {
  std::string blocks;
  std::string ends;
  for (int depth = 0; depth < 100; ++depth) {
    blocks += " block";
    ends += " end";
  }
  EXPECT_FALSE(run(R"((tag $e) (func (export "main") try $t throw $e catch_all)" + blocks +
                   " rethrow $t" + ends + " end)"));
  EXPECT_THAT(trace, HasSubstr("    ...\n"));
  EXPECT_THAT(trace, HasSubstr("100  catch_all"));
  EXPECT_THAT(trace, Not(HasSubstr(" 50  block")));
}

BACKSTOP_RUN_ON_EVERY_TIER(Unwinding);

}  // namespace
}  // namespace backstop
