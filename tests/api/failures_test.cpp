// Exceptions, traps, exits and interruptions as they cross the boundary.
#include <poll.h>
#include <pthread.h>

#include <functional>
#include <future>
#include <optional>
#include <stdexcept>
#include <tuple>

#include "tests/api/fixture.h"
#include "tests/support/wat.h"

namespace backstop::test {
namespace {

using testing::ElementsAre;
using testing::Optional;

// `guarded` and `unguarded` call the host's `action`.
constexpr std::string_view guest_text = R"(
  (module
    (import "host" "action" (func $action))
    (import "host" "error" (tag $error (param i32)))
    (func $thrower (export "throw") (param i32) (throw $error (local.get 0)))
    (func $relay (export "relay") (param i32) (call $thrower (local.get 0)))
    (func $trap (export "trap") unreachable)
    (func $unguarded (export "unguarded") (call $action))
    (func $guarded (export "guarded") (result i32)
      (try (result i32)
        (do (call $action) (i32.const 0))
        (catch $error)
        (catch_all (i32.const -1)))))
)";

class Failures : public OnEveryTier {
 protected:
  Instance instantiate_guest() {
    linker.define("host", "error", error);
    linker.define("host", "action", [this] { return action(); });
    return instantiate(guest_text);
  }

  std::function<Result<>()> action;
  Tag<int32_t> error{store};
  Instance guest = instantiate_guest();
  TypedFunc<int32_t()> guarded = guest.func<int32_t()>("guarded");
  TypedFunc<void()> unguarded = guest.func<void()>("unguarded");
  TypedFunc<void(int32_t)> relay = guest.func<void(int32_t)>("relay");
};
INSTANTIATE_TEST_SUITE_P(, Failures, testing::ValuesIn(available_tiers()), tier_name);

TEST_P(Failures, GuestCatchesWhatTheHostReturnsOrThrows) {
  action = [&] { return error(7); };
  EXPECT_EQ(guarded(), 7);
  action = [&]() -> Result<> { throw error(8); };
  EXPECT_EQ(guarded(), 8);
  const Tag<int32_t> lookalike{store};
  action = [&] { return lookalike(9); };
  EXPECT_EQ(guarded(), -1);
}

TEST_P(Failures, HostCatchesKeepsAndRethrows) {
  std::optional<Exception> kept;
  try {
    relay(5);
  } catch (const Exception& exception) {
    kept = exception;
  }
  ASSERT_TRUE(kept);
  EXPECT_THAT(relay.try_call(6).caught(error), Optional(std::tuple{6}));
  store.collect_garbage();

  EXPECT_TRUE(kept->tag() == error);
  EXPECT_THAT(kept->match(error), Optional(std::tuple{5}));
  EXPECT_FALSE(kept->match(Tag<int32_t>{store}));
  EXPECT_THAT(kept->payload(), ElementsAre(5));
  EXPECT_THAT(names_in(kept->backtrace()), ElementsAre("thrower", "relay"));
  action = [&] { return *kept; };
  EXPECT_EQ(guarded(), 5);
}

TEST_P(Failures, AGuestExceptionCrossesAHostFrame) {
  action = [&]() -> Result<> {
    relay(3);
    return {};
  };
  EXPECT_EQ(guarded(), 3);
  action = [&] { return relay.try_call(4); };
  EXPECT_THAT(names_in(unguarded.try_call().failure().exception()->backtrace()),
              ElementsAre("thrower", "relay", "unguarded"));
}

TEST_P(Failures, LargeAndReferencePayloadsSurvive) {
  const Tag<ExternRef, V128, V128, double> wide{store};
  const Exception exception = wide(Ref::host(store, 11), {1, 2}, {3, 4}, 0.5);
  store.collect_garbage();
  action = [&]() -> Result<> { return exception; };
  const auto [ref, first, second, number] = unguarded.try_call().caught(wide).value();
  EXPECT_EQ(std::any_cast<int>(ref.as_host()), 11);
  EXPECT_TRUE(first == (V128{1, 2}) && second == (V128{3, 4}));
  EXPECT_EQ(number, 0.5);
  EXPECT_ERROR(UsageError, wide.make_exception({}), "expected 4 payload values");
  EXPECT_ERROR(UsageError, Tag<float>{error}, "(tag (param i32)), not (tag (param f32))");
}

TEST_P(Failures, ExceptionsTravelAsExnrefs) {
  BACKSTOP_REQUIRE_EXNREF_TEXT();
  const auto recatch = instantiate(R"(
    (module
      (func (export "recatch") (param exnref) (result exnref)
        (block $caught (result exnref)
          (try_table (catch_all_ref $caught) (throw_ref (local.get 0)))
          unreachable)))
  )")
                           .func<ExnRef(ExnRef)>("recatch");
  const ExnRef thrown{error(12)};
  const ExnRef caught = recatch(thrown);
  EXPECT_TRUE(caught == thrown);
  EXPECT_THAT(caught.as_exception().match(error), Optional(std::tuple{12}));
  EXPECT_EQ(trap_of(recatch.try_call({})).kind(), TrapKind::null_reference);
}

TEST_P(Failures, TheHostsOwnExceptionPassesHandlersUnchanged) {
  struct Own {
    int code;
  };
  const void* thrown = nullptr;
  action = [&]() -> Result<> {
    try {
      throw Own{3};
    } catch (const Own& own) {
      thrown = &own;
      throw;
    }
  };
  try {
    guarded();
    ADD_FAILURE() << "the guest caught it";
  } catch (const Own& own) {
    EXPECT_EQ(&own, thrown);
    EXPECT_EQ(own.code, 3);
  }
  action = []() -> Result<> { throw std::out_of_range{"mine"}; };
  EXPECT_EQ(guarded.try_call().failure().message(), "mine");
}

TEST_P(Failures, TrapsAndExitsPassHandlers) {
  action = [] { return Trap{"refused"}; };
  const Trap trap = trap_of(guarded.try_call());
  EXPECT_EQ(trap.kind(), TrapKind::host);
  EXPECT_EQ(trap.message(), "refused");
  EXPECT_THAT(names_in(trap.backtrace()), ElementsAre("guarded"));

  action = []() -> Result<> { throw Exit{3}; };
  EXPECT_EQ(guarded.try_call().failure().exit()->status(), 3);
  EXPECT_THROW(guarded(), Exit);
}

TEST_P(Failures, HostDestructorsRunHoweverANestedCallEnds) {
  const Func exit{store, []() -> Result<> { return Exit{0}; }};
  const std::vector<std::function<void()>> endings{[&] { guest.func("trap").call(); },
                                                   [&] { exit.call(); }, [&] { relay(1); }};
  size_t destroyed = 0;
  for (const auto& ending : endings) {
    action = [&]() -> Result<> {
      const std::shared_ptr<void> guard{nullptr, [&](void*) { ++destroyed; }};
      ending();
      return {};
    };
    EXPECT_FALSE(unguarded.try_call());
  }
  EXPECT_EQ(destroyed, endings.size());
}

TEST_P(Failures, ANestedTrapKeepsItsKindAndBacktrace) {
  action = [&] { return guest.func<void()>("trap").try_call(); };
  const Trap trap = trap_of(guarded.try_call());
  EXPECT_EQ(trap.kind(), TrapKind::unreachable);
  EXPECT_THAT(names_in(trap.backtrace()), ElementsAre("trap", "guarded"));
}

TEST_P(Failures, AStartFunctionFailsLikeACall) {
  const Module module = Module::from_text(engine, R"(
    (module
      (import "host" "error" (tag $error (param i32)))
      (func $start (throw $error (i32.const 2)))
      (start $start))
  )");
  EXPECT_THAT(linker.try_instantiate(module).caught(error), Optional(std::tuple{2}));
  EXPECT_THROW(linker.instantiate(module), Exception);
}

TEST_P(Failures, AnotherThreadStopsLoopsOfEveryKind) {
  const Instance loops = instantiate(R"(
    (module
      (import "host" "action" (func $started))
      (tag $tag)
      (func (export "plain") (call $started) (loop (br 0)))
      (func (export "throwing") (call $started) (loop (try (do (throw $tag)) (catch_all)) (br 0)))
      (func $tail (return_call $tail))
      (func (export "tail") (call $started) (call $tail)))
  )");
  for (const char* name : {"plain", "throwing", "tail"}) {
    std::future<void> stopper;
    action = [&]() -> Result<> {
      stopper = std::async(std::launch::async, &Interrupter::interrupt, store.interrupter());
      return {};
    };
    EXPECT_EQ(trap_of(loops.func(name).try_call()).kind(), TrapKind::interrupted) << name;
    stopper.get();
    EXPECT_FALSE(store.interrupted());
  }
}

TEST_P(Failures, AnInterruptionWakesABlockedHostFunction) {
  std::future<void> stopper;
  pollfd wakeup{store.interrupt_descriptor(), POLLIN, 0};
  action = [&] {
    stopper = std::async(std::launch::async, &Interrupter::interrupt, store.interrupter());
    EXPECT_EQ(poll(&wakeup, 1, -1), 1);
    EXPECT_TRUE(store.interrupted());
    return Trap{TrapKind::interrupted};
  };
  EXPECT_EQ(trap_of(guarded.try_call()).kind(), TrapKind::interrupted);
  EXPECT_EQ(poll(&wakeup, 1, 0), 0);
}

TEST_P(Failures, AnInterruptionStandsUntilItStopsTheOutermostCall) {
  action = [&]() -> Result<> {
    store.interrupter().interrupt();
    EXPECT_EQ(trap_of(relay.try_call(0)).kind(), TrapKind::interrupted);
    EXPECT_TRUE(store.interrupted());
    return relay.try_call(0);
  };
  EXPECT_EQ(trap_of(unguarded.try_call()).kind(), TrapKind::interrupted);
  EXPECT_TRUE(relay.try_call(0).caught(error));

  store.interrupter().interrupt();
  EXPECT_EQ(trap_of(relay.try_call(0)).kind(), TrapKind::interrupted);
  EXPECT_TRUE(relay.try_call(0).caught(error));

  store.interrupter().interrupt();
  store.interrupter().cancel();
  EXPECT_TRUE(relay.try_call(0).caught(error));
}

TEST_P(Failures, RecursionTrapsOnTheMainThreadAndOnASmallStack) {
  const auto count = instantiate(R"(
    (module
      (func $count (export "count") (param i32) (result i32)
        (if (result i32) (local.get 0)
          (then (i32.add (call $count (i32.sub (local.get 0) (i32.const 1))) (i32.const 1)))
          (else (i32.const 0)))))
  )")
                         .func<int32_t(int32_t)>("count");
  std::function<void()> check = [&] {
    const Trap trap = trap_of(count.try_call(-1));
    EXPECT_EQ(trap.kind(), TrapKind::stack_exhausted);
    EXPECT_LE(trap.backtrace().frames.size(), 1000U);
    EXPECT_EQ(count(100), 100);
  };
  check();

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{256} << 10U);
  const auto start = [](void* argument) -> void* {
    (*static_cast<std::function<void()>*>(argument))();
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &check), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

// Throws take their records from a ring, where each lies right behind the last one's payload.
TEST_P(Failures, OneHostExceptionDoesNotSpoilTheNext) {
  const Tag<int32_t> error{store};
  linker.define("host", "fail", [&](int32_t code) -> Result<> { return error(code); });
  const Instance guest = instantiate(R"(
    (import "host" "fail" (func $fail (param i32)))
    (func (export "run") (param i32) (call $fail (local.get 0))))");
  for (int32_t code = 0; code < 200; ++code) {
    ASSERT_EQ(guest.func<void(int32_t)>("run").try_call(code).caught(error), std::tuple{code});
  }
}

}  // namespace
}  // namespace backstop::test
